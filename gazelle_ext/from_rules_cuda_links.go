package offload

import (
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/plan/edit"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/report"
)

// restoreDeviceLinks looks after the final links that the plan leaves as they are, taking them to work.
// Those that relied on the device link in each library of rules_cuda no longer do. It makes an
// offload_binary of a shared object that it may edit, and reports the rest.
func (l *offloadLang) restoreDeviceLinks() (warnings []report.Warning) {
	edits := map[label.Label]*edit.Rule{}
	for _, pkg := range l.plan.Packages {
		for _, e := range pkg.Rules {
			edits[e.Target.Label()] = e
		}
	}
	linked := reaches(l.workspace, func(r *existing.Rule) bool { return r.LinksDeviceCode })
	relocatable := reaches(l.workspace, func(r *existing.Rule) bool {
		if e := edits[r.Label]; e != nil {
			if value, set := e.Set["rdc"]; set {
				return value != nil
			}
		}
		return r.RDC
	})
	for _, dir := range slices.Sorted(maps.Keys(l.folders)) {
		if !l.isUpdated(dir) || l.folders[dir].file == nil {
			continue
		}
		for _, r := range l.workspace.Package(dir).Rules {
			e := edits[r.Label]
			links := r.Plain && r.Form.IsProgram() || !r.Understood && r.Form != existing.Files
			switch {
			case !links || e != nil && e.Kind != "" || !relocatable(r) || linked(r):
			case e != nil && !r.FixedKind:
				e.Kind = "offload" + existing.Suffixes[r.Form]
			default:
				warnings = append(warnings, report.New(report.RDC, dir, "%s: %s, a %s, reaches code with rdc, and Gazelle may not change it. "+
					"If it makes a program or a shared library, put a device_link between it and its deps.",
					path.Join(dir, filepath.Base(l.folders[dir].file.Path)), r.Label, r.Kind))
			}
		}
	}
	return warnings
}

// reaches returns a function that reports whether a rule, or any below it, passes a test.
func reaches(w *existing.Workspace, test func(*existing.Rule) bool) func(*existing.Rule) bool {
	known := map[*existing.Rule]bool{nil: false}
	var search func(*existing.Rule) bool
	search = func(r *existing.Rule) bool {
		if _, done := known[r]; !done {
			known[r] = false // a cycle is Bazel's to report
			known[r] = test(r) || slices.ContainsFunc(r.Deps, func(dep existing.Dep) bool { return search(w.Rule(dep.Label)) })
		}
		return known[r]
	}
	return search
}
