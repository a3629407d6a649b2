package connect

import (
	"cmp"
	"slices"

	"rules_offload/gazelle_ext/plan/report"
)

// reportUnresolved warns of each include that the compiler follows and that nothing provides.
func (g *graph) reportUnresolved() {
	for _, n := range g.planned {
		if !n.Editable() {
			continue
		}
		mode := n.Folder.Settings.Unresolved
		if n.IsPlain() {
			mode = cmp.Or(n.Folder.Settings.Plain.Unresolved, mode)
		}
		for _, inc := range n.needs.Unresolved {
			// A dependency whose contents are not known may well have it.
			if mode == "ignore" || !g.Needs.Usage.Taken(inc) || g.inDoubt(n) || slices.ContainsFunc(g.below(anyEdge, n)[1:], func(d *node) bool { return !d.IsNew() && d.Rule.Opaque }) {
				continue
			}
			// Far from GPU code such a header is taken for the system's, as gazelle_cc takes it.
			if inc.Angled && n.IsPlain() && !g.Groups.BesideGPUCode(n.Target) && inc.Header() == "" && inc.MissingModule == "" && g.Reader.Namesake(inc) == nil {
				continue
			}
			message, cure := g.Reader.Explain(inc)
			g.warnings = append(g.warnings, report.Warning{Cause: report.Unresolved, Folder: n.Package, Cure: cure, Text: message, Fatal: mode == "error"})
		}
	}
}
