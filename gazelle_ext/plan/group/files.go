package group

import (
	"cmp"
	"path"
	"regexp"
	"slices"

	"rules_offload/gazelle_ext/plan/classify"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// forms gives the form of the target that a file of each role starts.
var forms = map[classify.Role]existing.Form{
	classify.Library: existing.Library, classify.Text: existing.Library, classify.TestMain: existing.Library,
	classify.Binary: existing.Binary, classify.Test: existing.Test, classify.Image: existing.Image,
	classify.PythonModule: existing.Binary,
}

// torchExtensionName stands for whatever name the build gives a module. The rule defines it.
const torchExtensionName = "TORCH_EXTENSION_NAME"

// start makes a target of a file that needs one.
func (p *grouper) start(f *tree.File) {
	class := p.classes.Of(f)
	form, wanted := forms[class.Role]
	compiled := (f.Kind == tree.Source || f.Kind == tree.Assembly) && class.Role != classify.Text
	lang := scan.CC
	if compiled {
		lang = class.Language()
	}
	if form == existing.Image && (lang == scan.CC || lang == scan.OpenMP) {
		lang = f.Folder.UsualVendor()
	}
	// Assembly beside GPU code is mostly a listing of device code, which no host assembler takes.
	listing := p.gpu[p.folder] && path.Ext(f.Path) == ".s"
	unwanted := f.Folder.Settings.Plain.Off && lang == scan.CC && f.Plain && f.Kind != tree.Fragment
	if wanted && p.owners[f.ID] == nil && !listing && !unwanted {
		t := p.newTarget(form, lang, f.Stem)
		t.Out = class.Out
		if class.Role == classify.PythonModule {
			t.PythonModule, t.ModuleName = true, class.Scan.PythonModule
			if t.ModuleName == torchExtensionName {
				t.ModuleName = asIdentifier(f.Stem)
			}
			t.stem = t.ModuleName
		}
		if compiled && !f.IsReadable() {
			p.warn(report.BadFile, "%s is generated, so its new rule is written without reading it. Add its deps and rdc, and add it to its users; Gazelle keeps those.", f.Path)
		}
		p.add(t, Member{f, compiled})
		if class.ForBothVendors && compiled {
			p.add(p.newTarget(form, scan.HIP, f.Stem), Member{f, compiled})
		}
	}
}

func (p *grouper) newTarget(form existing.Form, lang scan.Language, stem string) *Target {
	t := &Target{Package: p.folder.Path, Folder: p.folder, Form: form, Languages: []scan.Language{lang}, stem: stem}
	p.targets = append(p.targets, t)
	return t
}

// owner returns the first target of the package that holds f, or nil.
func (p *grouper) owner(f *tree.File) *Target {
	if owners := p.owners[f.ID]; len(owners) > 0 && owners[0].Folder == p.folder {
		return owners[0]
	}
	return nil
}

// absorb moves the files and the rules of one target to another.
func (p *grouper) absorb(t, from *Target) {
	if from == t {
		return
	}
	if t.Language() == scan.CC || len(from.Languages) > len(t.Languages) {
		t.Languages = from.Languages
	}
	for _, m := range from.Members {
		p.owners[m.ID] = slices.DeleteFunc(p.owners[m.ID], func(o *Target) bool { return o == from })
		p.add(t, m)
	}
	from.absorbed, t.Detached = true, t.Detached || from.Detached
	if rules := slices.Concat(t.Rules(), from.Rules()); rules != nil {
		// A rule of a GPU kind takes every attribute that a C++ rule does.
		i := max(0, slices.IndexFunc(rules, func(r *existing.Rule) bool { return !r.Plain }))
		t.Rule, t.Name = rules[i], rules[i].Label.Name
		t.Merged = slices.Delete(rules, i, i+1)
	}
}

// pairHeaders puts each header in one library with the sources that implement it: those of its name,
// and the GPU sources that define what it declares.
func (p *grouper) pairHeaders(detached map[*tree.File]bool) {
	namesakes := map[string][]*tree.File{}
	for _, f := range p.files {
		key := path.Join(f.Folder.Path, f.Stem)
		namesakes[key] = append(namesakes[key], f)
	}
	for _, h := range p.files {
		if h.Kind != tree.Header || p.owner(h) == nil {
			continue
		}
		var found []*tree.File
		for _, f := range slices.Concat(p.classes.Of(h).Includers, namesakes[path.Join(h.Folder.Path, h.Stem)]) {
			if p.owner(f) != nil && p.implements(f, h) && !slices.Contains(found, f) {
				found = append(found, f)
			}
		}
		if detached[h] {
			for _, f := range found {
				p.owner(f).Detached = true
			}
		}
		if detached[h] || p.areRivals(found) || p.isSharedWithOthers(h, found) {
			continue
		}
		// GPU code comes first, in case the others cannot share a rule with it.
		isGPU := func(f *tree.File) scan.Language { return min(p.classes.Of(f).Language(), 1) }
		slices.SortStableFunc(found, func(a, b *tree.File) int { return cmp.Compare(isGPU(b), isGPU(a)) })
		for _, f := range found {
			if into, from := p.owner(h), p.owner(f); into.Form == existing.Library && from.Form == existing.Library {
				p.mergeNew(into, from)
				into.pieced = true
			}
		}
	}
}

// isSharedWithOthers reports whether a header serves more than the GPU sources that implement it: it picks
// among back ends, or those sources are compiled for each vendor.
func (p *grouper) isSharedWithOthers(h *tree.File, implementers []*tree.File) bool {
	return slices.ContainsFunc(implementers, func(f *tree.File) bool {
		class := p.classes.Of(f)
		return class.ForBothVendors ||
			class.Language() != scan.CC && !class.Backends.IsChoice() && f.Stem != h.Stem && slices.ContainsFunc(p.reader.Includes(h), p.classes.Usage.Disputed)
	})
}

// mergeNew joins two targets, unless both have rules or one rule cannot hold them.
func (p *grouper) mergeNew(into, from *Target) {
	if into == from || !into.IsNew() && !from.IsNew() || !CanMerge(p.classes, into, from) {
		return
	}
	var compiled []*tree.File
	for _, m := range slices.Concat(into.Members, from.Members) {
		if m.Compiled && m.Kind == tree.Source {
			compiled = append(compiled, m.File)
		}
	}
	if into.IsNew() && from.IsNew() || !into.Compiles() || !from.Compiles() || !p.areRivals(compiled) {
		p.absorb(into, from)
	}
}

func (p *grouper) implements(f, h *tree.File) bool {
	class := p.classes.Of(f)
	if class.Scan == nil || class.Role != classify.Library {
		return false
	}
	header := p.reader.Lex(h)
	return f.Stem == h.Stem || class.Language() != scan.CC && header != nil &&
		slices.ContainsFunc(class.Scan.Defines, func(s scan.Symbol) bool { return s.Header == header })
}

// areRivals reports whether some sources are alternatives: they are for two vendors, or define the same thing.
func (p *grouper) areRivals(files []*tree.File) bool {
	if len(files) < 2 {
		return false
	}
	definers := map[scan.Symbol]*tree.File{}
	var langs [scan.Languages]bool
	for _, f := range files {
		s := p.classes.Of(f).Scan
		if s == nil {
			continue
		}
		langs[s.Language] = true
		for _, symbol := range s.Defines {
			symbol.Device, symbol.Header = false, nil
			if other := definers[symbol]; other != nil && other != f && !symbol.Instance {
				return true
			}
			definers[symbol] = f
		}
	}
	return langs[scan.CUDA] && langs[scan.HIP] || p.differInBackends(files)
}

func (p *grouper) attach(a tree.Attachment) {
	to := p.reader.Tree.File(a.To)
	if to == nil || p.owner(to) == nil {
		p.warn(report.Directive, "%s: %s is no source of this package.", a.Where, a.To)
		return
	}
	for _, f := range attached(p.folder, a) {
		switch pkg := p.PackageOf(f.Folder); {
		case pkg != p.folder:
			p.warn(report.Directive, "%s: %s cannot be attached while %s has a BUILD file.", a.Where, f.Path, pkg.Path)
		case p.owner(f) == nil || p.owner(f) == p.owner(to):
		case CanMerge(p.classes, p.owner(to), p.owner(f)):
			p.absorb(p.owner(to), p.owner(f))
		default:
			p.warn(report.Directive, "%s: one rule cannot hold both %s and %s.", a.Where, f.Path, a.To)
		}
	}
}

// join merges the libraries of a hint, if they are of this package.
func (p *grouper) join(keys []Key) {
	var into *Target
	for _, key := range keys {
		if key.rule != nil && key.rule.Label.Pkg != p.folder.Path || key.file != nil && p.owner(key.file) == nil {
			return
		}
		for _, t := range p.targets {
			if !t.absorbed && (slices.Contains(t.Rules(), key.rule) || key.file != nil && t == p.owner(key.file)) {
				into = cmp.Or(into, t)
				p.absorb(into, t)
				into.pieced = true
				break
			}
		}
	}
}

var notInIdentifier = regexp.MustCompile(`\W`)

// asIdentifier makes a name that both Python and C take.
func asIdentifier(name string) string {
	if name == "" || name[0] >= '0' && name[0] <= '9' {
		name = "_" + name
	}
	return notInIdentifier.ReplaceAllString(name, "_")
}
