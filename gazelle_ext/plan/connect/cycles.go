package connect

import (
	"math"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/need"
	"rules_offload/gazelle_ext/plan/report"
)

// cycles returns each set of nodes that all reach one another over the edges that count, if an edge
// that the plan adds is part of it.
func (g *graph) cycles(counts func(from *node, e *edge) bool) (found [][]*node) {
	starts := slices.DeleteFunc(slices.Clone(g.planned), func(n *node) bool {
		return !slices.ContainsFunc(n.edges, func(e *edge) bool { return e.written == nil })
	})
	for _, cycle := range knots(starts, func(n *node, visit func(*node)) {
		for _, e := range g.edgesOf(n) {
			if e.to != nil && counts(n, e) {
				visit(e.to)
			}
		}
	}) {
		if slices.ContainsFunc(cycle, func(n *node) bool { return addedEdges(n, cycle) != nil }) {
			found = append(found, slices.SortedFunc(slices.Values(cycle), byLabel))
		}
	}
	return found
}

// knots returns each set of two or more vertices that all reach one another. It is Tarjan's algorithm.
func knots[V comparable](starts []V, successors func(from V, visit func(V))) (found [][]V) {
	const done = math.MaxInt
	order := map[V]int{} // from 1 while on the stack
	var stack []V
	var search func(V) int
	search = func(v V) int {
		if order[v] != 0 {
			return order[v]
		}
		order[v] = len(order) + 1
		lowest, base := order[v], len(stack)
		stack = append(stack, v)
		successors(v, func(next V) { lowest = min(lowest, search(next)) })
		if lowest == order[v] {
			for _, member := range stack[base:] {
				order[member] = done
			}
			if len(stack) > base+1 {
				found = append(found, slices.Clone(stack[base:]))
			}
			stack = stack[:base]
		}
		return lowest
	}
	for _, v := range starts {
		search(v)
	}
	return found
}

func byLabel(a, b *node) int { return strings.Compare(a.Label().String(), b.Label().String()) }

// addedEdges returns the edges that the plan adds from n to some nodes.
func addedEdges(n *node, to []*node) []*edge {
	var added []*edge
	for _, e := range n.edges {
		if e.written == nil && slices.Contains(to, e.to) {
			added = append(added, e)
		}
	}
	return added
}

// untangle deals with the cycles that the added edges would make, which Bazel forbids. It returns hints
// if another grouping would end some. Otherwise it takes edges out until none is left.
func (g *graph) untangle() *group.Hints {
	all := g.cycles(anyEdge)
	if all == nil {
		return nil
	}
	g.all() // who closes a cycle first must not depend on the scope
	if hints := g.regroup(all); hints != nil {
		return hints
	}
	g.liftLinks(all)
	for _, cycle := range g.cycles(anyEdge) {
		g.withhold(cycle)
	}
	return nil
}

// liftLinks moves the edges of the cycles that only the linker needs up to the programs.
func (g *graph) liftLinks(cycles [][]*node) {
	u, written := g.users(), g.usersOver(func(e *edge) bool { return e.written != nil })
	var libraries []*node
	callers := map[*node][]*node{}
	for _, cycle := range cycles {
		for _, n := range cycle {
			n.edges = slices.DeleteFunc(n.edges, func(e *edge) bool {
				lifted := e.written == nil && !e.included && slices.Contains(cycle, e.to)
				if lifted && callers[e.to] == nil {
					libraries = append(libraries, e.to)
				}
				if lifted {
					callers[e.to] = append(callers[e.to], n)
				}
				return lifted
			})
		}
	}
	for _, library := range libraries {
		needed, linked := library.IsNew(), written.above(library)
		for _, program := range u.above(callers[library]...) {
			if program.Form.IsProgram() && program.CanEdit("deps") && !slices.Contains(linked, program) && g.sees(program, library) {
				if needed = true; !slices.ContainsFunc(program.edges, func(e *edge) bool { return e.to == library }) {
					program.edges = append(program.edges, &edge{to: library, label: labelToDependOn(library.Target), used: true})
				}
			}
		}
		// It comes before its caller on the linker's command line.
		library.AlwaysLink = library.AlwaysLink || needed && library.CanEdit("alwayslink")
	}
}

// withhold takes out the added edges that close a cycle, and reports it.
func (g *graph) withhold(cycle []*node) {
	added, labels := map[*node][]*edge{}, []string{}
	for _, n := range cycle {
		added[n], labels = addedEdges(n, cycle), append(labels, n.Label().String())
		n.edges = slices.DeleteFunc(n.edges, func(e *edge) bool { return slices.Contains(added[n], e) })
	}
	cure := "Move the headers that they share to one folder."
	if !spansPackages(cycle) {
		cure = "One rule cannot take their place, so give the headers that they share a library of their own."
	}
	for _, n := range cycle {
		for _, e := range added[n] {
			if !slices.Contains(g.below(anyEdge, e.to), n) {
				n.edges = append(n.edges, e)
				continue
			}
			n.borrowed = append(n.borrowed, need.Need{Providers: []*group.Target{e.to.Target}})
			if n.IsNew() || n.Compiles() { // headers alone build as they are
				g.warn(n, report.Cycle, cure, "%s include one another, which Bazel does not allow. %s", report.List(labels), cure)
			}
		}
	}
}
