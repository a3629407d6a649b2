// Package plan decides what the BUILD files of a workspace should say. It runs these stages, each of
// which is a package with the same name that takes the values of those before it:
//
//	existing  what the BUILD files declare
//	sources   what each file includes, defines and uses
//	focus     which files bear on the folders that are updated
//	classify  the language and the role of each file
//	group     the targets and their packages
//	need      what the code of each target uses from outside it
//	connect   the dependencies, rdc, device links and data
//	edit      the changes to each BUILD file
//
// Package explain puts their reasons into words.
package plan

import (
	"slices"

	"rules_offload/gazelle_ext/libs"
	"rules_offload/gazelle_ext/plan/classify"
	"rules_offload/gazelle_ext/plan/connect"
	"rules_offload/gazelle_ext/plan/edit"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/explain"
	"rules_offload/gazelle_ext/plan/focus"
	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/need"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
)

// Plan holds the changes to the BUILD files of the folders that are updated, and perhaps of others.
type Plan struct {
	// Packages holds them by the path of their package.
	Packages map[string]*edit.Package
	// Warnings holds those of the folders that are updated.
	Warnings []report.Warning
	// Libraries holds, by its path, the library of each header of the scope that is in one.
	Libraries map[string]*group.Target
}

// Make plans the folders that are updated.
func Make(w *existing.Workspace, catalogue *libs.Catalogue, updated func(dir string) bool) *Plan {
	r := sources.NewReader(w, catalogue)
	p := within(r, focus.On(r, updated), updated)
	if p == nil {
		p = within(r, focus.Whole(w.Tree), updated)
	}
	return p
}

// Explain plans the whole workspace, and returns what can say why.
func Explain(w *existing.Workspace, catalogue *libs.Catalogue) *explain.Explainer {
	everywhere := func(string) bool { return true }
	in, result := settle(connect.Input{Reader: sources.NewReader(w, catalogue), Scope: focus.Whole(w.Tree), Updated: everywhere, Explains: true})
	packages, _ := edit.Edit(edit.Input{Reader: in.Reader, Classes: in.Classes, Groups: in.Groups, Links: result.Links})
	return explain.New(in, result, packages)
}

// settle runs the stages from classify to connect, and fills in their values.
func settle(in connect.Input) (connect.Input, connect.Result) {
	in.Classes = classify.Classify(in.Reader, in.Scope)
	for {
		in.Groups = group.Group(in.Reader, in.Scope, in.Classes, in.Hints)
		in.Needs = need.Find(in.Reader, in.Scope, in.Classes, in.Groups)
		result := connect.Connect(in)
		if result.Unsure || result.Regroup == nil {
			return in, result
		}
		in.Hints = *result.Regroup // the hints only grow, so this ends
	}
}

// within plans a scope. It returns nil when a decision depends on code outside it.
func within(r *sources.Reader, scope tree.Scope, updated func(string) bool) *Plan {
	in, result := settle(connect.Input{Reader: r, Scope: scope, Updated: updated})
	if result.Unsure {
		return nil
	}
	classes, groups := in.Classes, in.Groups
	warnings := slices.Concat(r.Tree.Warnings, classes.Warnings, groups.Warnings, in.Needs.Warnings, result.Warnings)
	packages, ofEdits := edit.Edit(edit.Input{Reader: r, Classes: classes, Groups: groups, Links: result.Links})
	warnings = slices.DeleteFunc(append(warnings, ofEdits...), func(warning report.Warning) bool {
		d := r.Tree.Folder(warning.Folder)
		return d == nil || d.Untouched || !updated(d.Path) && !updated(groups.PackageOf(d).Path)
	})
	return &Plan{Packages: packages, Warnings: warnings, Libraries: librariesOf(groups.Targets)}
}

func librariesOf(targets []*group.Target) map[string]*group.Target {
	libraries := map[string]*group.Target{}
	for _, t := range slices.Backward(targets) {
		for _, m := range t.Members {
			if t.Form == existing.Library && !m.Compiled {
				libraries[m.Path] = t
			}
		}
	}
	return libraries
}
