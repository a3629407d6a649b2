package connect

import (
	"math"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/need"
	"rules_offload/gazelle_ext/plan/report"
)

// cycles returns each set of nodes that all reach one another over the edges that count, if an edge
// that the plan adds is part of it. It is Tarjan's algorithm.
func (g *graph) cycles(counts func(from *node, e *edge) bool) (found [][]*node) {
	const done = math.MaxInt
	order := map[*node]int{} // from 1 while on the stack
	var stack []*node
	var visit func(*node) int
	visit = func(n *node) int {
		order[n] = len(order) + 1
		lowest, base := order[n], len(stack)
		stack = append(stack, n)
		for _, e := range g.edgesOf(n) {
			if e.to == nil || !counts(n, e) {
				continue
			}
			if seen := order[e.to]; seen != 0 {
				lowest = min(lowest, seen)
			} else {
				lowest = min(lowest, visit(e.to))
			}
		}
		if lowest == order[n] {
			for _, member := range stack[base:] {
				order[member] = done
			}
			if cycle := stack[base:]; len(cycle) > 1 && slices.ContainsFunc(cycle, func(n *node) bool { return addedEdges(n, cycle) != nil }) {
				found = append(found, slices.SortedFunc(slices.Values(cycle), byLabel))
			}
			stack = stack[:base]
		}
		return lowest
	}
	for _, n := range g.planned {
		if order[n] == 0 && slices.ContainsFunc(n.edges, func(e *edge) bool { return e.written == nil }) {
			visit(n)
		}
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
	hints := group.Hints{Omit: g.Hints.Omit, Split: slices.Clone(g.Hints.Split)}
	for _, n := range slices.Concat(all...) {
		if n.WholeFolder && !slices.Contains(hints.Split, n.Folder) {
			hints.Split = append(hints.Split, n.Folder)
		}
	}
	if len(hints.Split) > len(g.Hints.Split) {
		return &hints
	}
	hints.Join = slices.Clone(g.Hints.Join)
	for _, cycle := range g.cycles(func(from *node, e *edge) bool { return e.to.Package == from.Package }) {
		var keys []group.Key
		for _, n := range cycle {
			keys = append(keys, n.Key())
		}
		if g.canJoin(cycle) && !slices.ContainsFunc(hints.Join, func(tried []group.Key) bool { return slices.Equal(tried, keys) }) {
			hints.Join = append(hints.Join, keys)
		}
	}
	if len(hints.Join) > len(g.Hints.Join) {
		return &hints
	}
	g.liftLinks(all)
	for _, cycle := range g.cycles(anyEdge) {
		g.withhold(cycle)
	}
	return nil
}

// canJoin reports whether one library can take the place of those of a cycle.
func (g *graph) canJoin(cycle []*node) bool {
	var targets []*group.Target
	var rules []*node
	for _, n := range cycle {
		if targets = append(targets, n.Target); !n.IsNew() {
			rules = append(rules, n)
		}
	}
	if cycle[0].Folder == nil || !group.CanMerge(g.Classes, targets...) || slices.ContainsFunc(cycle, func(n *node) bool { return n.Form != existing.Library }) {
		return false
	}
	if len(rules) < 2 {
		return true
	}
	// Rules that people have are merged only when they cannot be built apart, and nothing is left naming the old ones.
	broken := slices.ContainsFunc(rules, func(n *node) bool {
		return n.Compiles() && slices.ContainsFunc(addedEdges(n, cycle), func(e *edge) bool { return e.included })
	})
	return broken && !cycle[0].Folder.Settings.Plain.KeepCycles && !slices.ContainsFunc(g.all(), func(user *node) bool {
		return slices.ContainsFunc(rules, func(n *node) bool {
			return user.anyRule(func(r *existing.Rule) bool { return slices.Contains(r.References, n.Label()) }) ||
				slices.ContainsFunc(g.edgesOf(user), func(e *edge) bool {
					return e.to == n && e.written != nil && (e.written.Fixed || !user.CanEdit(e.written.Attr) || !g.Updated(user.Package))
				})
		})
	})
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
	if !slices.ContainsFunc(cycle, func(n *node) bool { return n.Package != cycle[0].Package }) {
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
