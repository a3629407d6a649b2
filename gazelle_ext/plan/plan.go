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
package plan

import (
	"slices"

	"rules_offload/gazelle_ext/libs"
	"rules_offload/gazelle_ext/plan/classify"
	"rules_offload/gazelle_ext/plan/connect"
	"rules_offload/gazelle_ext/plan/edit"
	"rules_offload/gazelle_ext/plan/existing"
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

// within plans a scope. It returns nil when a decision depends on code outside it.
func within(r *sources.Reader, scope tree.Scope, updated func(string) bool) *Plan {
	classes := classify.Classify(r, scope)
	for hints := (group.Hints{}); ; {
		groups := group.Group(r, scope, classes, hints)
		needs := need.Find(r, scope, classes, groups)
		result := connect.Connect(connect.Input{Reader: r, Scope: scope, Classes: classes, Groups: groups, Needs: needs, Hints: hints, Updated: updated})
		if result.Unsure {
			return nil
		}
		if result.Regroup != nil { // the hints only grow, so this ends
			hints = *result.Regroup
			continue
		}
		warnings := slices.Concat(r.Tree.Warnings, classes.Warnings, groups.Warnings, needs.Warnings, result.Warnings)
		packages, ofEdits := edit.Edit(edit.Input{Reader: r, Classes: classes, Groups: groups, Links: result.Links})
		warnings = slices.DeleteFunc(append(warnings, ofEdits...), func(warning report.Warning) bool {
			d := r.Tree.Folder(warning.Folder)
			return d == nil || d.Untouched || !updated(d.Path) && !updated(groups.PackageOf(d).Path)
		})
		return &Plan{Packages: packages, Warnings: warnings, Libraries: librariesOf(groups.Targets)}
	}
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
