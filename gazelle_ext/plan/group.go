package plan

import (
	"path"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/scan"
)

// group makes the targets of a package that are not gazelle_cc's. A file stays in the rule that lists
// it. Each other file starts a target, which then merges with those that belong with it.
func (p *Plan) group(d *Folder) {
	for _, r := range d.Rules {
		if r.Author != Plain || d.exceedsPlain(r) {
			d.continueRule(r)
		}
	}
	if d.Untouched {
		return
	}
	for _, f := range d.members {
		if f.isFree() && d.claims(f) {
			p.own(f)
		}
	}
	p.claimTestRunner(d)
	p.pairHeaders(d)
	for _, a := range d.Attachments {
		p.attach(d, a)
	}
	p.placeIncludedFiles(d)
	d.sweep()
	for _, t := range d.Targets {
		t.inheritRule()
		if t.Rule == nil && t.Form == Library && t.Language() == scan.CC {
			t.Languages = []scan.Language{p.headerLanguage(t)}
		}
	}
	d.exportData()
}

// isFree reports whether f could join a target and is in none.
func (f *file) isFree() bool {
	return f.owners == nil && f.role != dataRole && f.kind != other && !(f.kind == source && (f.broken || f.generated))
}

// exceedsPlain reports whether gazelle_cc would damage a rule of its own kinds.
func (d *Folder) exceedsPlain(r *Rule) bool {
	text := slices.ContainsFunc(r.Entries, func(e Entry) bool { return e.Text && kindOf(e.Path) == source })
	return r.Computed || r.Opaque || text || r.Form == Binary && len(r.files) > 1 || slices.ContainsFunc(r.files, func(f *file) bool {
		elsewhere := f.folder != d && !d.leavesSubfolders() && !f.folder.Settings.UpdateOnly
		runner := r.Form == Library && f.kind == source && f.reading.Main
		return !f.plain || f.fixed || f.broken || f.generated || elsewhere || runner
	})
}

// continueRule makes the target of an existing rule. It makes none for a rule that has lost all its files.
func (d *Folder) continueRule(r *Rule) {
	t := d.newTarget(Planner, r.Form, scan.CC, r.Name)
	t.become(r)
	if len(r.Languages) > 0 {
		t.Languages = r.Languages
	}
	if r.Author == Person || !slices.ContainsFunc(r.Entries, func(e Entry) bool { return !e.Mention }) {
		t.Author = Person
	} else if lang, ok := r.directed(); ok && !r.Generic {
		t.Languages = []scan.Language{lang}
	}
	for _, f := range r.files {
		if t.Author != Person && !f.fixed && t.evicts(f) {
			continue
		}
		t.add(f)
		if len(r.Languages) > 0 || !t.compiles(f) || f.reading == nil || f.reading.lang == scan.CC {
			continue
		}
		if t.Author == Person || r.Generic && t.Language() == scan.CC && f.reading.lang != scan.OpenCL || t.accepts(f.reading.lang) {
			t.Languages = []scan.Language{f.reading.lang}
		} else if t.Language() == scan.CC {
			d.warn("%s is %s code, but %s compiles it as C++. Take it out of that rule, or change the rule's kind.",
				f.path, strings.ToUpper(f.reading.lang.String()), t.Label())
		}
	}
	if t.Author != Person && t.files == nil && !r.Opaque && !r.Computed {
		t.merged, r.target = true, nil
	}
}

// directed returns the language that directives give to all of r's sources, if they agree.
func (r *Rule) directed() (lang scan.Language, ok bool) {
	for _, f := range r.files {
		if f.kind != source || f.role == textRole {
			continue
		}
		given, directed := f.directed()
		if !directed || ok && given != lang {
			return lang, false
		}
		lang, ok = given, true
	}
	return lang, ok
}

// evicts reports whether a file must leave the rule that lists it.
func (t *Target) evicts(f *file) bool {
	if f.kind == source && f.role != textRole {
		lang, directed := f.directed()
		return f.role == dataRole || f.role == imageRole && t.Form != Image ||
			directed && !t.Rule.Generic && lang != t.Language()
	}
	// Nothing can depend on a program, so a header that others have come to include moves to a library.
	return t.Form.isProgram() && slices.ContainsFunc(f.includers, func(by *file) bool {
		return !slices.ContainsFunc(by.listed, func(r *Rule) bool { return slices.Contains(f.listed, r) })
	})
}

// claims reports whether f is not for gazelle_cc: it is GPU code, or gazelle_cc would miss or misjudge it.
func (d *Folder) claims(f *file) bool {
	if f.kind == fragment || f.generated || f.broken {
		return f.includers != nil
	}
	if !f.plain || f.role == imageRole || f.kind == source && f.reading.lang != scan.CC {
		return true
	}
	if d.Settings.NoPlain || f.kind == assembly {
		return false
	}
	// gazelle_cc goes by the letters at either end of a name, and takes all of a test folder for tests.
	testToPlain := inTestFolder(f.folder.Path) || f.kind == source && (strings.HasPrefix(f.stem, "test") || strings.HasSuffix(f.stem, "test"))
	nearGPU := d.gpu || slices.Contains(f.users[scan.CUDA:], true)
	switch {
	case f.folder != d && !f.folder.Settings.UpdateOnly:
		return true
	case f.role == testRole:
		return !testToPlain && (nearGPU || f.reading.TestCases)
	}
	return nearGPU && (testToPlain || f.role == textRole || f.kind == source && f.included)
}

func (f *file) form() Form {
	return [...]Form{binaryRole: Binary, testRole: Test, imageRole: Image, dataRole: Files}[f.role]
}

// own returns the target of f, and makes one if it has none.
func (p *Plan) own(f *file) *Target {
	if f.owners != nil {
		return f.owners[0]
	}
	d, lang := f.pkg(), scan.CC
	if f.kind == source && f.role != textRole {
		lang = f.reading.lang
	}
	if f.role == imageRole && (lang == scan.CC || lang == scan.OpenMP) {
		lang = f.folder.usualVendor()
	}
	// A plain source keeps its rule, which is then no longer gazelle_cc's.
	for _, r := range f.listed {
		if r.Author == Plain && r.target == nil && r.Form == f.form() && f.kind == source && f.role != textRole && lang == scan.CC {
			if d.continueRule(r); f.owners != nil {
				return f.owners[0]
			}
		}
	}
	t := d.newTarget(Planner, f.form(), lang, f.stem)
	t.Out = f.out
	t.add(f)
	return t
}

// claimTestRunner makes a library of a source that holds only the main of the package's tests.
func (p *Plan) claimTestRunner(d *Folder) {
	if !slices.ContainsFunc(d.Targets, func(t *Target) bool { return t.Form == Test && t.Author == Planner && t.files != nil && !t.hasMain() }) {
		return
	}
	for _, f := range d.members {
		if f.kind == source && f.reading.Main && f.reading.Framework != "" && !f.reading.TestCases && f.listed == nil {
			f.role = libraryRole
			p.own(f).Form = Library
		}
	}
}

func (t *Target) hasMain() bool {
	return slices.ContainsFunc(t.files, func(f *file) bool { return f.kind == source && t.compiles(f) && f.reading.Main })
}

// pairHeaders puts each header in one library with the sources that implement it: those of its name,
// and the GPU sources that define what it declares.
func (p *Plan) pairHeaders(d *Folder) {
	namesakes := map[string][]*file{}
	for _, f := range d.members {
		key := path.Join(f.folder.Path, f.stem)
		namesakes[key] = append(namesakes[key], f)
	}
	for _, h := range d.members {
		if h.kind != header || h.role == dataRole || h.owners == nil && h.broken {
			continue
		}
		var sources []*file
		for _, f := range slices.Concat(h.includers, namesakes[path.Join(h.folder.Path, h.stem)]) {
			if f.pkg() == d && f.implements(h) && !slices.Contains(sources, f) {
				sources = append(sources, f)
			}
		}
		if rivals(sources) {
			continue
		}
		// GPU code comes first, in case the others cannot share a rule with it.
		slices.SortStableFunc(sources, func(a, b *file) int { return int(min(b.reading.lang, 1)) - int(min(a.reading.lang, 1)) })
		ours := h.owners != nil || slices.ContainsFunc(sources, func(f *file) bool { return f.owners != nil })
		for _, f := range sources {
			// Two files that are already in rules were put there by someone's choice.
			placed := f.listed != nil && h.listed != nil && !slices.Equal(f.listed, h.listed)
			if ours && !placed {
				p.merge(h, f)
			}
		}
	}
}

func (f *file) implements(h *file) bool {
	if f.kind != source || f.role != libraryRole || f.owners == nil && !f.isFree() {
		return false
	}
	return f.stem == h.stem || f.reading.lang != scan.CC && h.text != nil &&
		slices.ContainsFunc(f.reading.Defines, func(s scan.Symbol) bool { return s.Header == h.text })
}

// rivals reports whether some sources are alternatives: they are for two vendors, or define the same thing.
func rivals(sources []*file) bool {
	if len(sources) < 2 {
		return false
	}
	definers := map[scan.Symbol]*file{}
	var langs [scan.Languages]bool
	for _, f := range sources {
		langs[f.reading.lang] = true
		for _, s := range f.reading.Defines {
			s.Device, s.Header = false, nil
			if other := definers[s]; other != nil && other != f && !s.Instance {
				return true
			}
			definers[s] = f
		}
	}
	return langs[scan.CUDA] && langs[scan.HIP]
}

// merge joins the libraries of two files, unless both have rules or their languages differ.
func (p *Plan) merge(a, b *file) {
	for _, f := range []*file{a, b} {
		if f.owners != nil && (f.owners[0].Author == Person || f.owners[0].Form != Library) {
			return
		}
	}
	if into, from := p.own(a), p.own(b); (into.Rule == nil || from.Rule == nil) && canMerge(into, from) {
		into.absorb(from)
	}
}

func (p *Plan) attach(d *Folder, a Attachment) {
	to := p.files[a.To]
	if to == nil || to.pkg() != d || to.owners == nil && !to.isFree() {
		d.warn("%s: %s is no source of this package.", a.Where, a.To)
		return
	}
	for _, f := range p.attached(d, a) {
		switch {
		case f.pkg() != d:
			d.warn("%s: %s cannot be attached while %s has a BUILD file.", a.Where, f.path, f.pkg().Path)
		case f.owners == nil && !f.isFree():
		case canMerge(p.own(to), p.own(f)) || p.own(to) == p.own(f):
			p.own(to).absorb(p.own(f))
		default:
			d.warn("%s: one rule cannot hold both %s and %s.", a.Where, f.path, a.To)
		}
	}
}

// placeIncludedFiles moves to a target the text that it alone includes, and a program's own header.
func (p *Plan) placeIncludedFiles(d *Folder) {
	for moved := true; moved; {
		moved = false
		for _, f := range d.members {
			t := f.soleIncluder()
			if t == nil || f.listed != nil || f.role == dataRole || f.owners != nil && (f.owners[0] == t || len(f.owners[0].files) > 1) {
				continue
			}
			ownHeader := f.kind == header && t.Form.isProgram() && slices.ContainsFunc(f.includers, func(by *file) bool { return by.stem == f.stem })
			if ownHeader || t.Form != Image && (f.kind == fragment || f.role == textRole) {
				t.absorbText(p.own(f))
				moved = true
			}
		}
	}
	// A program that another source includes is listed there too, as text.
	for _, f := range d.members {
		if f.kind == source && f.included && f.owners != nil && f.owners[0].Form.isProgram() && f.role != textRole {
			for _, by := range f.includers {
				if by.pkg() != d || by.owners == nil && !by.isFree() {
					continue
				}
				if t := p.own(by); t.Author == Planner && !slices.Contains(f.owners, t) {
					t.add(f)
					t.borrowed = append(t.borrowed, f)
				}
			}
		}
	}
}

// absorbText is absorb for a target that compiles nothing, and so has no say in the language.
func (t *Target) absorbText(from *Target) {
	from.Languages = t.Languages
	t.absorb(from)
}

// soleIncluder returns the planner's target in f's package that holds all that include f, or nil.
func (f *file) soleIncluder() (t *Target) {
	for _, by := range f.includers {
		if len(by.owners) != 1 || t != nil && by.owners[0] != t {
			return nil
		}
		t = by.owners[0]
	}
	if t == nil || t.Author != Planner || t.Package != f.pkg() {
		return nil
	}
	return t
}

// inheritRule gives a new target the C++ rule that has lost all its files, and one of them to t.
func (t *Target) inheritRule() {
	for _, f := range t.files {
		for _, r := range f.listed {
			emptied := !slices.ContainsFunc(r.files, func(f *file) bool { return f.owners == nil })
			if t.Rule == nil && r.Author == Plain && r.target == nil && r.Form == t.Form && emptied {
				t.become(r)
			}
		}
	}
}

// headerLanguage returns the language of a new library that compiles no GPU code. A .cuh file makes it
// a GPU library, unless code in another language includes its headers too.
func (p *Plan) headerLanguage(t *Target) scan.Language {
	if slices.ContainsFunc(t.files, t.compiles) {
		return scan.CC
	}
	var users []scan.Language
	hint := scan.CC
	for _, f := range t.files {
		if f.hint != scan.CC {
			hint = p.detect(f).lang
		}
		for lang, used := range f.users {
			if used && !slices.Contains(users, scan.Language(lang)) {
				users = append(users, scan.Language(lang))
			}
		}
	}
	switch {
	case hint == scan.CC || len(users) > 1:
		return scan.CC
	case len(users) == 1:
		return users[0]
	}
	return hint
}

// exportData makes a filegroup of each run-time input that another package names.
func (d *Folder) exportData() {
	for _, f := range d.members {
		exported := slices.ContainsFunc(f.owners, func(t *Target) bool { return t.Form == Files })
		if (f.role == dataRole || f.hint == scan.OpenCL && f.kind == source) && !exported &&
			slices.ContainsFunc(f.namers, func(by *file) bool { return by.pkg() != d }) {
			t := d.newTarget(Planner, Files, scan.CC, f.stem)
			t.files, f.owners = f.withIncludes(), append(f.owners, t)
		}
	}
}
