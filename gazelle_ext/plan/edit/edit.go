// Package edit is the last stage of the plan. It turns the targets and their links into the changes to
// each BUILD file, as plain values that know nothing of syntax.
package edit

import (
	"path"
	"slices"

	"rules_offload/gazelle_ext/plan/classify"
	"rules_offload/gazelle_ext/plan/connect"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// Package holds the changes to one BUILD file.
type Package struct {
	// Delete names the rules whose files are gone.
	Delete []string
	Rules  []*Rule
}

// Rule is a rule to write, or the changes to one.
type Rule struct {
	Target *group.Target
	// Kind is "" when an existing rule keeps its own.
	Kind string
	// Absorb names the rules that it takes the place of.
	Absorb []string
	// Set holds values for attributes. One that is nil removes its attribute.
	Set map[string]any
	// Add and Drop hold strings by attribute.
	Add, Drop map[string][]string
	// AddWhen holds strings by attribute, and then by condition.
	AddWhen map[string]map[string][]string
	// Depend holds the labels to add, by attribute. They are spelt last, when every target has its name.
	Depend map[string][]connect.Dep
}

// Input is what the earlier stages have found.
type Input struct {
	Reader  *sources.Reader
	Classes *classify.Classes
	Groups  *group.Groups
	Links   map[*group.Target]*connect.Links
}

// writer makes the Rule of one target.
type writer struct {
	Input
	*Rule
	links *connect.Links
}

// Edit returns the changes to each package, by its path.
func Edit(in Input) (packages map[string]*Package, warnings []report.Warning) {
	packages = map[string]*Package{}
	packageAt := func(dir string) *Package {
		if packages[dir] == nil {
			packages[dir] = &Package{}
		}
		return packages[dir]
	}
	removed := map[string]bool{}
	for _, r := range in.Groups.Removed {
		packageAt(r.Label.Pkg).Delete = append(packageAt(r.Label.Pkg).Delete, r.Label.Name)
		removed[path.Join(r.Label.Pkg, r.Label.Name)] = in.Groups.Find(r.Label) == nil
	}
	for _, t := range in.Groups.Targets {
		if !t.Editable() {
			if t.Rule != nil && t.Rule.OnlyLinks {
				packageAt(t.Package).Rules = append(packageAt(t.Package).Rules, relink(t, in.Links[t]))
			}
			continue
		}
		r := &Rule{Target: t, Set: map[string]any{}, Add: map[string][]string{}, Drop: map[string][]string{}, Depend: map[string][]connect.Dep{}}
		w := writer{in, r, in.Links[t]}
		kind := w.kind()
		switch {
		case t.IsNew() || kind != t.Rule.Kind && !t.Rule.FixedKind:
			r.Kind = kind
		case kind != t.Rule.Kind:
			warnings = append(warnings, report.New(report.Language, t.Package, "%s must be a %s, but its macro stands for %s. Change it by hand.", t.Label(), kind, t.Rule.Kind))
			kind = t.Rule.Kind
		}
		for _, merged := range t.Merged {
			r.Absorb = append(r.Absorb, merged.Label.Name)
			warnings = append(warnings, report.New(report.Merged, t.Package, "%s now holds the files of :%s too.", t.Label(), merged.Label.Name))
		}
		warnings = append(warnings, in.warnOfLostOptions(t)...)
		w.writeFiles(removed)
		w.writeOptions(existing.Kinds[kind])
		w.writeLinks()
		packageAt(t.Package).Rules = append(packageAt(t.Package).Rules, r)
	}
	return packages, warnings
}

// relink returns the change to a program that lists no file.
func relink(t *group.Target, links *connect.Links) *Rule {
	if links.DeviceLink {
		return &Rule{Target: t, Kind: "offload" + existing.Suffixes[t.Form]}
	}
	return &Rule{Target: t}
}

func (w writer) kind() string {
	t := w.Target
	kind := t.Language().String() + existing.Suffixes[t.Form]
	pkg := w.Reader.Existing.Package(t.Package)
	switch {
	case t.Form == existing.Files:
		return "filegroup"
	case t.Rule != nil && t.Rule.Generic:
		return t.Rule.Kind
	case t.PythonModule:
		return existing.PythonKind
	case t.Form == existing.Image && t.Language() == scan.OpenCL:
		return "opencl_program"
	case t.Form == existing.Image:
		return "device_image"
	case len(t.Languages) > 1, t.Language() == scan.CC && (!t.IsPlain() && w.changesFiles() || w.links.DeviceLink), pkg != nil && slices.Contains(pkg.Shadowed, kind):
		return "offload" + existing.Suffixes[t.Form]
	}
	return kind
}

// changesFiles reports whether the target has a file that its rule does not list, or is of no C++ kind.
// A C++ rule that Bazel takes as it is stays one.
func (w writer) changesFiles() bool {
	t := w.Target
	return t.IsNew() || !t.Rule.Plain || slices.ContainsFunc(t.Members, func(m group.Member) bool {
		return !slices.ContainsFunc(t.Rule.Entries, func(e existing.Entry) bool { return e.Path == m.Path })
	})
}

// writeFiles adds the files that the rule does not list yet, and drops those that are no longer its.
// removed holds the rules that go, by package and name.
func (w writer) writeFiles(removed map[string]bool) {
	t := w.Target
	listed := map[string]bool{}
	if !t.IsNew() {
		for _, e := range t.Rule.Entries {
			if !e.Fixed && (e.Gone || removed[e.Path] || w.hasLeft(e)) {
				w.Drop[e.Attr] = append(w.Drop[e.Attr], e.Text)
			} else if e.Attr != "data" {
				listed[e.Path] = true
			}
		}
	}
	for _, m := range t.Members {
		if !listed[m.Path] {
			w.addFile(t.AttrOf(m), m.File)
		}
		if m.Compiled && t.Form == existing.Library && w.isAlsoText(m.File) {
			w.addFile("textual_hdrs", m.File)
		}
	}
	for _, f := range w.links.DataFiles {
		w.addFile("data", f)
	}
}

func (w writer) addFile(attr string, f *tree.File) {
	name := tree.Relative(w.Target.Package, f.Path)
	if f.Template != "" && !tree.IsGPUSource(name) { // it is a rule
		name = ":" + name
	}
	if w.Target.CanEdit(attr) {
		w.Add[attr] = append(w.Add[attr], name)
	}
}

// hasLeft reports whether the file of an entry has gone to another target, or has come to be only included.
func (w writer) hasLeft(e existing.Entry) bool {
	f := w.Reader.Tree.File(e.Path)
	if f == nil || e.Attr == "data" || w.Target.Form == existing.Files || w.Groups.PackageOf(f.Folder) != w.Target.Folder {
		return false
	}
	m, stays := w.Target.Member(f)
	return !stays || e.Attr == "srcs" && f.Kind == tree.Source && w.Target.AttrOf(m) == "textual_hdrs"
}

// isAlsoText reports whether a compiled source is included too, and no rule has it for that.
func (w writer) isAlsoText(f *tree.File) bool {
	return w.Classes.Usage.Included(f) && !slices.ContainsFunc(w.Reader.Existing.Listings(f.Path), existing.Listing.IsText) &&
		slices.ContainsFunc(w.Classes.Of(f).Includers, func(by *tree.File) bool { return w.Groups.Owners(by) != nil })
}

func (w writer) writeLinks() {
	for _, dep := range w.links.Drop {
		w.Drop[dep.Attr] = append(w.Drop[dep.Attr], dep.Text)
	}
	for _, dep := range w.links.Add {
		attr := "deps"
		if dep.Private {
			attr = "implementation_deps"
		}
		w.Depend[attr] = append(w.Depend[attr], dep)
	}
	for _, t := range w.links.DataTargets {
		w.Depend["data"] = append(w.Depend["data"], connect.Dep{Label: t.Label()})
	}
}
