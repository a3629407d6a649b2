package existing

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/rule"

	"rules_offload/gazelle_ext/attr"
	"rules_offload/gazelle_ext/backend"
	"rules_offload/gazelle_ext/evaluate"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// The attributes that list a rule's code, and those that list its dependencies.
var (
	SourceAttrs = []string{"srcs", "hdrs", "textual_hdrs"}
	DepAttrs    = []string{"deps", "implementation_deps"}
)

// isMapped reports whether a directive says to treat a macro as one of the kinds that Gazelle writes.
func (b *describer) isMapped(kind string) bool {
	base, aliased := b.file.Unwrap(kind)
	_, ours := Kinds[base]
	return ours && (base != kind || aliased)
}

// describeCall returns the rule that the i-th call declares, or nil.
func (b *describer) describeCall(i int, call evaluate.Call) *Rule {
	p := b.pkg
	var written *rule.Rule
	if !call.InMacro {
		written = b.written[call.Name]
	}
	mapped := written != nil && b.isMapped(written.Kind())
	r := &Rule{Label: label.New("", p.Path, call.Name), Kind: call.Kind}
	if mapped {
		r.Kind, r.FixedKind = b.file.Unwrap(written.Kind())
	}
	if outer := p.byName[call.Name]; outer != nil { // a mapped macro passes its arguments on, and may add to them
		b.addFromMacro(outer, call)
		return nil
	}
	if call.Origin == evaluate.OwnMacro && !mapped && b.expandsTo(i, call.Name) {
		return nil
	}
	if call.Kind == "package_group" {
		p.groups[call.Name] = packageGroup{texts(call.Attrs["packages"]), b.labels(call.Attrs["includes"])}
	}
	genuine := mapped || b.isGenuine(call)
	b.describeKind(r, call, genuine)
	if call.Origin == evaluate.External && !genuine && !readsOnly.MatchString(r.Kind) && !makesNoCode.MatchString(r.Kind) {
		b.noteUnknownMacro(call)
	}
	if call.Name == "" {
		return nil
	}
	_, ours := Kinds[r.Kind]
	ownGroup := r.Kind == "filegroup" && genuine
	r.Editable = (ours && genuine || ownGroup) && written != nil && (mapped || written.Kind() == call.Kind) && len(written.Args()) == 0 &&
		!written.ShouldKeep() && !p.Incomplete && !b.folder.Untouched && !(r.Plain && b.folder.Settings.Plain.Off) &&
		!(r.Generic && r.Languages == nil && r.Has("language"))
	if !r.Editable {
		written = nil
	}
	if r.Form != Files || !readsOnly.MatchString(r.Kind) {
		b.describeFiles(r, call, written)
	}
	b.describeDeps(r, call, written)
	b.describeOptions(r, call, written)
	// A key that names no back end is Bazel's to report.
	r.LanguageKeys, _ = backend.Parse(attr.Backends(written, "language"))
	r.DepKeys, _ = backend.Parse(slices.Concat(attr.Backends(written, "deps"), attr.Backends(written, "implementation_deps")))
	return r
}

// expandsTo reports whether the macro that the i-th call is of declares the target that it is named
// for. With no name, it declares only what its own calls do.
func (b *describer) expandsTo(i int, name string) bool {
	for _, inner := range b.evaluated.Calls[i+1:] {
		if !inner.InMacro || inner.Name == name {
			return inner.InMacro || name == ""
		}
	}
	return name == ""
}

func (b *describer) addFromMacro(r *Rule, call evaluate.Call) {
	inner := &Rule{Label: r.Label, Understood: r.Understood}
	b.describeDeps(inner, call, nil)
	for _, dep := range inner.Deps {
		if !slices.ContainsFunc(r.Deps, func(own Dep) bool { return own.Label == dep.Label }) {
			r.Deps = append(r.Deps, dep)
		}
	}
	b.describeFiles(inner, call, nil)
	for _, e := range inner.Entries {
		if !slices.ContainsFunc(r.Entries, func(own Entry) bool { return own.Path == e.Path }) {
			r.Entries = append(r.Entries, e)
		}
	}
	b.describeOptions(inner, call, nil)
	r.UnknownDeps, r.Opaque, r.SideEffects = r.UnknownDeps || inner.UnknownDeps, r.Opaque || inner.Opaque, r.SideEffects || inner.SideEffects
	r.AlwaysLink, r.Constrained, r.Defines = r.AlwaysLink || inner.AlwaysLink, r.Constrained || inner.Constrained, inner.Defines
	r.SearchPaths, r.UnknownOptions, r.Visibility = inner.SearchPaths, inner.UnknownOptions, inner.Visibility
	if inner.RDC && !r.RDC {
		r.RDC, r.FixedRDC = true, true
	}
}

// noteUnknownMacro notes what a macro of another repository may own: any file named like one of its arguments.
func (b *describer) noteUnknownMacro(call evaluate.Call) {
	if call.Name == "" {
		b.pkg.Incomplete = true
		b.pkg.doubt("%s() on line %d is of another repository, and has no name", call.Kind, call.Line)
	}
	b.pkg.macroWords[call.Name] = true
	for _, value := range call.Attrs {
		for _, item := range value.Items {
			if !value.IsList {
				b.pkg.macroWords[item.Text] = true
			}
		}
	}
}

func (b *describer) describeKind(r *Rule, call evaluate.Call, genuine bool) {
	r.Attrs = slices.Sorted(maps.Keys(call.Attrs))
	k, ours := Kinds[r.Kind]
	if !ours {
		k = Kind{Form: formOf(r.Kind, call), Generic: r.Kind == "offload_shared_library"}
	}
	r.Form, r.Generic, r.Plain = k.Form, k.Generic && genuine, ours && genuine && k.IsPlain()
	r.Understood = genuine && (ours || r.Kind == "alias") || r.Form == Files
	if k.Language != scan.CC {
		r.Languages = []scan.Language{k.Language}
	}
	for _, value := range texts(call.Attrs["language"]) {
		if lang, ok := scan.LanguageNamed(value); ok && r.Generic && !slices.Contains(r.Languages, lang) {
			r.Languages = append(r.Languages, lang)
		}
	}
	// Other rules for CUDA, as those of rules_cuda, do their own device link.
	r.LinksDeviceCode = r.Kind == "device_link" || r.Kind == "offload_shared_library" || ours && !genuine && k.Language == scan.CUDA
	r.RDC = r.Kind == "device_import"
}

func (b *describer) describeFiles(r *Rule, call evaluate.Call, written *rule.Rule) {
	for _, key := range r.fileAttrs(call) {
		value, syntax, as := call.Attrs[key], attr.Describe(written, key), key
		if !slices.Contains(SourceAttrs, key) && key != "data" {
			as = "srcs"
		}
		if syntax.Kept || !value.IsList && len(value.Items) > 0 || value.Unknown {
			r.Closed = append(r.Closed, key)
		}
		if key != "data" {
			r.Computed, r.Opaque = r.Computed || syntax.Computed, r.Opaque || value.Unknown
			if value.Unknown && r.Form != Files && len(value.Items) == 0 {
				b.pkg.doubt("the %s of %s come from another repository", key, r.Label)
			}
		}
		for _, item := range value.Items {
			b.addEntry(r, Entry{Text: item.Text, Attr: as, Conditional: item.Conditional, Fixed: item.Conditional || !syntax.CanDrop(item.Text)}, item.Pattern, 0)
		}
	}
}

// fileAttrs returns the attributes of a call that may list files. For a kind that is not understood, any may.
func (r *Rule) fileAttrs(call evaluate.Call) (keys []string) {
	for _, key := range slices.Sorted(maps.Keys(call.Attrs)) {
		namesCode := slices.ContainsFunc(call.Attrs[key].Items, func(item evaluate.Item) bool { return tree.KindOf(item.Text) != tree.Other })
		isOutput := strings.HasPrefix(key, "out") || strings.HasSuffix(key, "opts") || key == "name" || strings.HasPrefix(key, "cmd")
		if slices.Contains(SourceAttrs, key) || key == "data" || namesCode && !isOutput && (!r.Understood || r.Form == Files) {
			keys = append(keys, key)
		}
	}
	return keys
}

// addEntry adds a file, or the files of a filegroup of the package.
func (b *describer) addEntry(r *Rule, e Entry, pattern string, depth int) {
	e.Path = b.pathOf(e.Text)
	// A pattern that takes any suffix packs a folder up, and says nothing of who compiles its files.
	if sweeps := strings.HasSuffix(pattern, "*"); sweeps && (r.Form == Files || e.Attr == "data" && tree.Parent(e.Path) == b.pkg.Path) {
		r.Computed, r.Closed = r.Computed || e.Attr != "data", append(slices.DeleteFunc(r.Closed, func(key string) bool { return key == e.Attr }), e.Attr)
		return
	}
	if tree.KindOf(e.Path) == tree.Other && e.Attr != "data" && r.Form != Files && depth < maxFilegroupDepth {
		for _, group := range b.evaluated.Calls {
			if members := group.Attrs["srcs"]; group.Kind == "filegroup" && path.Join(b.pkg.Path, group.Name) == e.Path && !members.Unknown {
				r.Computed, r.References = true, append(r.References, label.New("", b.pkg.Path, group.Name))
				for _, member := range members.Items {
					b.addEntry(r, Entry{Text: member.Text, Attr: e.Attr, Fixed: true}, "", depth+1)
				}
				return
			}
		}
	}
	r.Entries = append(r.Entries, e)
}

// maxFilegroupDepth ends a cycle of filegroups, which is Bazel's to report.
const maxFilegroupDepth = 8

func (b *describer) describeDeps(r *Rule, call evaluate.Call, written *rule.Rule) {
	for _, key := range slices.Sorted(maps.Keys(call.Attrs)) {
		value := call.Attrs[key]
		if !strings.HasSuffix(key, "deps") && key != "actual" {
			for _, item := range value.Items {
				if key != "name" && key != "visibility" && tree.KindOf(item.Text) == tree.Other && !strings.HasPrefix(item.Text, "-") {
					r.References = append(r.References, b.Parse(item.Text, b.pkg.Path))
				}
			}
			continue
		}
		syntax := attr.Describe(written, key)
		r.UnknownDeps = r.UnknownDeps || value.Unknown
		if syntax.Kept || syntax.Chosen || value.Unknown && len(value.Items) == 0 {
			r.Closed = append(r.Closed, key)
		}
		for _, item := range value.Items {
			r.Deps = append(r.Deps, Dep{
				Label: b.Parse(item.Text, b.pkg.Path), Text: item.Text, Attr: key, Conditional: item.Conditional,
				Fixed: item.Conditional || !syntax.CanDrop(item.Text) || !slices.Contains(DepAttrs, key),
			})
		}
	}
}

func texts(value evaluate.Value) (all []string) {
	for _, item := range value.Items {
		all = append(all, item.Text)
	}
	return all
}
