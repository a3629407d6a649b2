package connect

import (
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/need"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/sources"
)

// graph holds the targets with their dependencies. One outside the scope joins it, as its rule is
// written, when an edge first leads there.
type graph struct {
	Input
	// planned lists the nodes of the scope.
	planned []*node
	nodes   map[*group.Target]*node
	// everyone lists the nodes of the whole workspace, once a decision has needed them.
	everyone []*node
	unsure   bool
	warnings []report.Warning
}

type node struct {
	*group.Target
	Links
	needs *need.Needs
	// edges is read through [graph.edgesOf].
	edges  []*edge
	loaded bool
	// doubt remembers the answer of [graph.inDoubt].
	doubt *bool
	// borrowed lists the needs that no edge of its own meets.
	borrowed []need.Need
	// refused tells, for an include whose library it may not depend on, why not.
	refused map[*sources.Include]string
	// whyRDC is the first thing that was found to need its rdc.
	whyRDC *RDCReason
	// lacksMain is set for a test that nothing gives a main.
	lacksMain bool
}

type edge struct {
	// to is nil when no rule of the workspace is known to have the label.
	to    *node
	label label.Label
	// written is nil for an edge that the plan adds.
	written *existing.Dep
	// used is set when a need explains the edge, and included when one from an include does.
	used, included bool
	// always is set when every configuration is known to need it.
	always bool
	// route is set when it is there for the sake of a target below it.
	route   bool
	private bool
	// platforms lists the conditions under which an added edge is needed, if not under all.
	platforms []string
	proto     string
}

func newGraph(in Input) *graph {
	g := &graph{Input: in, nodes: make(map[*group.Target]*node, len(in.Groups.Targets))}
	for _, t := range in.Groups.Targets {
		g.planned = append(g.planned, g.node(t))
	}
	for _, n := range g.planned {
		g.edgesOf(n)
	}
	return g
}

// node returns the node of a target, or nil for nil.
func (g *graph) node(t *group.Target) *node {
	n := g.nodes[t]
	if n == nil && t != nil {
		n = &node{Target: t, needs: g.Needs.Of(t)}
		n.RDC = n.anyRule(func(r *existing.Rule) bool { return r.RDC })
		n.TestOnly = t.Form == existing.Test || n.anyRule(func(r *existing.Rule) bool { return r.TestOnly })
		if pkg := g.Reader.Existing.Package(t.Package); t.IsNew() && pkg != nil {
			n.TestOnly = n.TestOnly || pkg.DefaultTestOnly
		}
		g.nodes[t] = n
	}
	return n
}

func (n *node) anyRule(has func(*existing.Rule) bool) bool {
	return n.Rule != nil && has(n.Rule) || slices.ContainsFunc(n.Merged, has)
}

// find returns the node of a label. The rules name their helpers NAME.something, and those stand for NAME.
func (g *graph) find(l label.Label) *node {
	if t := g.Groups.Find(l); t != nil {
		return g.node(t)
	}
	if name, _, helper := strings.Cut(l.Name, "."); helper {
		if l.Name = name; g.Groups.Find(l) != nil && g.Groups.Find(l).Rule != nil && g.Groups.Find(l).Rule.Kind == "offload_shared_library" {
			return g.node(g.Groups.Find(l))
		}
	}
	return nil
}

// edgesOf returns n's edges. The first call leaves out those that cannot stand: to a target that is gone,
// to n itself, and a second to the same target.
func (g *graph) edgesOf(n *node) []*edge {
	if n.loaded {
		return n.edges
	}
	n.loaded = true
	for i, r := range n.Rules() {
		for j := range r.Deps {
			dep := &r.Deps[j]
			e := &edge{to: g.find(dep.Label), label: dep.Label, written: dep, private: dep.Attr == "implementation_deps"}
			renamed := e.to != nil && slices.ContainsFunc(e.to.Merged, func(merged *existing.Rule) bool { return merged.Label == dep.Label })
			if renamed {
				e.label = e.to.Label()
			}
			if dep.Fixed || !n.CanEdit(dep.Attr) {
				n.edges = append(n.edges, e)
				continue
			}
			repeated := slices.ContainsFunc(n.edges, func(old *edge) bool { return old.label == e.label && old.written != nil && !old.written.Conditional }) ||
				slices.ContainsFunc(r.Deps, func(other existing.Dep) bool { return other.Label == e.label && other.Fixed && !other.Conditional })
			gone := g.isRemoved(dep.Label) || e.to == nil && g.Reader.Existing.IsMissing(dep.Label)
			if i == 0 && (renamed || repeated || gone || e.to == n) {
				n.Drop = append(n.Drop, *dep)
			}
			if repeated || gone || e.to == n || slices.ContainsFunc(n.edges, func(old *edge) bool { return old.label == e.label && old.written == nil }) {
				continue
			}
			if renamed || i > 0 {
				e.written, e.used, e.included = nil, true, true
			}
			n.edges = append(n.edges, e)
		}
	}
	return n.edges
}

// isRemoved reports whether the rule of a label goes, and no library takes its name.
func (g *graph) isRemoved(l label.Label) bool {
	successor := g.Groups.Find(l)
	return (successor == nil || successor.IsNew() && successor.Form != existing.Library) &&
		slices.ContainsFunc(g.Groups.Removed, func(r *existing.Rule) bool { return r.Label == l })
}

// below returns the nodes that some lead to over the edges that count, themselves included.
func (g *graph) below(counts func(from *node, e *edge) bool, from ...*node) []*node {
	seen := map[*node]bool{}
	found := slices.DeleteFunc(slices.Clone(from), func(n *node) bool {
		repeated := seen[n]
		seen[n] = true
		return repeated
	})
	for i := 0; i < len(found); i++ {
		for _, e := range g.edgesOf(found[i]) {
			if e.to != nil && !seen[e.to] && counts(found[i], e) {
				seen[e.to], found = true, append(found, e.to)
			}
		}
	}
	return found
}

func anyEdge(*node, *edge) bool { return true }

// sureEdge counts the edges that give their target's headers to all users, in every configuration.
func sureEdge(_ *node, e *edge) bool {
	return !e.private && e.platforms == nil && (e.written == nil || !e.written.Conditional)
}

// all returns every node of the workspace. When the scope is smaller, it notes that the plan cannot be trusted.
func (g *graph) all() []*node {
	if g.everyone != nil {
		return g.everyone
	}
	g.everyone = slices.Clone(g.planned)
	if len(g.Scope.Folders) < len(g.Reader.Tree.Folders) {
		g.unsure = true
		return g.everyone
	}
	for _, pkg := range g.Reader.Existing.Excluded() {
		for _, r := range pkg.Rules {
			g.everyone = append(g.everyone, g.find(r.Label))
		}
	}
	return g.everyone
}

// users holds the edges reversed, as they were when it was made.
type users map[*node][]*node

func (g *graph) users() users { return g.usersOver(func(*edge) bool { return true }) }

func (g *graph) usersOver(counts func(*edge) bool) users {
	u := users{}
	for _, n := range g.all() {
		for _, e := range g.edgesOf(n) {
			if counts(e) {
				u[e.to] = append(u[e.to], n)
			}
		}
	}
	delete(u, nil)
	return u
}

// above returns the nodes that lead to some, themselves included.
func (u users) above(from ...*node) []*node {
	seen := map[*node]bool{}
	var found []*node
	add := func(nodes []*node) {
		for _, n := range nodes {
			if !seen[n] {
				seen[n], found = true, append(found, n)
			}
		}
	}
	add(from)
	for i := 0; i < len(found); i++ {
		add(u[found[i]])
	}
	return found
}

// reaches returns a function that reports whether a node or any below it passes a test. It remembers its answers.
func (g *graph) reaches(test func(*node) bool) func(*node) bool {
	known := map[*node]bool{}
	var search func(*node) bool
	search = func(n *node) bool {
		found, ok := known[n]
		if !ok {
			known[n] = false // a cycle is Bazel's to report
			found = test(n) || slices.ContainsFunc(g.edgesOf(n), func(e *edge) bool { return e.to != nil && search(e.to) })
			known[n] = found
		}
		return found
	}
	return search
}
