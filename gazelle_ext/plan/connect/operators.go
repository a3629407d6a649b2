package connect

import (
	"slices"

	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
)

// keepOperators keeps the linker from dropping the sources that register PyTorch operators, which no code names.
// Their libraries get alwayslink, and one that nothing depends on joins the nearest Python module.
func (g *graph) keepOperators() {
	var u users
	for _, n := range g.planned {
		if n.PythonModule && n.IsNew() {
			g.all() // a library of another folder may be waiting for it
		}
		if n.Form != existing.Library || !n.registersOperators() {
			continue
		}
		// In a rule that works, other sources may count on being dropped.
		gained := slices.ContainsFunc(n.needs.Scans, func(s *sources.Scan) bool {
			return s.TorchOperators && g.Reader.Existing.Listings(s.File.Path) == nil
		})
		alone := !slices.ContainsFunc(n.needs.Scans, func(s *sources.Scan) bool { return !s.TorchOperators })
		n.AlwaysLink = n.AlwaysLink || (gained || alone) && n.CanEdit("alwayslink")

		if u == nil {
			u = g.users()
		}
		if slices.ContainsFunc(u.above(n), func(user *node) bool {
			return user.Form.IsProgram() || !user.IsNew() && !user.Rule.Understood && user != n
		}) {
			continue
		}
		// An operator that two modules registered would fail the second import.
		switch modules := g.nearestModules(n); {
		case len(modules) == 1 && (n.IsNew() || modules[0].IsNew()) && modules[0].CanEdit("deps") && g.sees(modules[0], n) && (modules[0].TestOnly || !n.TestOnly):
			modules[0].edges = append(modules[0].edges, &edge{to: n, label: labelToDependOn(n.Target), used: true})
		case n.IsNew():
			g.warn(n, report.Withheld, "", "%s registers PyTorch operators, and nothing links it. Add it to the deps of an offload_python_extension or an offload_shared_library.", n.Label())
		}
	}
}

func (n *node) registersOperators() bool {
	return slices.ContainsFunc(n.needs.Scans, func(s *sources.Scan) bool { return s.TorchOperators })
}

// nearestModules returns the Python modules of n's package, or else of the nearest above it that has any.
func (g *graph) nearestModules(n *node) (found []*node) {
	for _, m := range g.all() {
		switch {
		case !m.PythonModule || !tree.Within(n.Package, m.Package):
		case found == nil || len(m.Package) > len(found[0].Package):
			found = []*node{m}
		case m.Package == found[0].Package:
			found = append(found, m)
		}
	}
	return found
}
