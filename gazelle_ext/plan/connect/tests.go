package connect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/scan"
)

// frameworkMains gives, for the library of a test framework, the one beside it that has a main.
var frameworkMains = map[string]string{"gtest": "gtest_main", "catch2": "catch2_main"}

// addTestMains gives each test that has no main that of its package, or else that of its framework.
func (g *graph) addTestMains() {
	runners := map[string][]*node{}
	for _, n := range g.planned {
		if n.Form == existing.Library && n.needs.HasMain() {
			runners[n.Package] = append(runners[n.Package], n)
		}
	}
	for _, n := range g.planned {
		if n.Form != existing.Test || n.needs.Scans == nil || n.needs.HasMain() || g.useMain(n) || !n.CanEdit("deps") || n.needs.Partial || g.inDoubt(n) {
			continue
		}
		if i := slices.IndexFunc(runners[n.Package], func(r *node) bool { return r.Language() == scan.CC || r.Language() == n.Language() }); i >= 0 {
			runner := runners[n.Package][i]
			n.edges = append(n.edges, &edge{to: runner, label: runner.Label(), used: true})
			continue
		}
		// Far from GPU code and from other rules, a file with no test cases gets what gazelle_cc would give it.
		amongRules := n.IsNew() && g.Reader.Existing.Enclosing(n.Package).HasCode
		if !g.Groups.BesideGPUCode(n.Target) && !amongRules && !slices.ContainsFunc(n.needs.Scans, func(s *sources.Scan) bool { return s.TestCases }) {
			continue
		}
		main := cmp.Or(g.siblingsMain(n), g.frameworkMain(n))
		if n.lacksMain = main == nil; main != nil {
			n.edges = append(n.edges, main)
		}
	}
}

// siblingsMain returns an edge to the library from which another test of the package gets its main, or nil.
func (g *graph) siblingsMain(n *node) *edge {
	pkg := g.Reader.Existing.Package(n.Package)
	if pkg == nil {
		return nil
	}
	for _, r := range pkg.Rules {
		for _, dep := range r.Deps {
			to := g.find(dep.Label)
			if r.Form == existing.Test && !dep.Conditional && to != nil && to.Form == existing.Library && (isNamedMain(dep.Label) || to.needs.HasMain()) &&
				(to.Language() == scan.CC || to.Language() == n.Language()) {
				return &edge{to: to, label: dep.Label, used: true}
			}
		}
	}
	return nil
}

func isNamedMain(l label.Label) bool { return strings.HasSuffix(l.Name, "main") }

// frameworkMain returns an edge to the main of the framework that a test depends on, or nil.
func (g *graph) frameworkMain(n *node) *edge {
	for _, e := range n.edges {
		if main := e.label; frameworkMains[main.Name] != "" {
			main.Name = frameworkMains[main.Name]
			if to := g.find(main); main.Repo != "" || to != nil && g.sees(n, to) {
				return &edge{to: to, label: main, used: true}
			}
		}
	}
	return nil
}

// useMain marks the edges that may bring a test its main, and reports whether there are any.
func (g *graph) useMain(n *node) (found bool) {
	namedMain := func(e *edge) bool { return isNamedMain(e.label) }
	hasMain := g.reaches(func(d *node) bool { return d.needs.HasMain() || slices.ContainsFunc(g.edgesOf(d), namedMain) })
	for _, e := range n.edges {
		if namedMain(e) || e.to != nil && hasMain(e.to) {
			e.used, found = true, true
		}
	}
	if !found && slices.ContainsFunc(g.below(anyEdge, n), func(d *node) bool { return d.Folder == nil && d.Compiles() }) && g.frameworkMain(n) != nil {
		g.all() // a source that was not scanned may have one
	}
	return found
}
