package plan

import (
	"slices"
	"strings"
)

// cycles returns each set of targets that all reach one another over the edges that count.
// It is Tarjan's algorithm.
func cycles(all []*Target, counts func(*Target, edge) bool) (found [][]*Target) {
	order := make(map[*Target]int, len(all)) // from 1 while on the stack, and then past every other
	var stack []*Target
	var visit func(*Target) int
	visit = func(t *Target) int {
		order[t] = len(order) + 1
		lowest, base := order[t], len(stack)
		stack = append(stack, t)
		for _, e := range t.edges {
			if !counts(t, e) {
				continue
			}
			if seen := order[e.to]; seen != 0 {
				lowest = min(lowest, seen)
			} else {
				lowest = min(lowest, visit(e.to))
			}
		}
		if lowest == order[t] {
			for _, member := range stack[base:] {
				order[member] = len(all) + 1
			}
			if len(stack) > base+1 {
				found = append(found, slices.Clone(stack[base:]))
			}
			stack = stack[:base]
		}
		return lowest
	}
	for _, t := range all {
		if order[t] == 0 {
			visit(t)
		}
	}
	for _, cycle := range found {
		slices.SortFunc(cycle, func(a, b *Target) int { return strings.Compare(a.Label().String(), b.Label().String()) })
	}
	return found
}

// mergeCycles makes one library of those in a package that need one another, which Bazel forbids.
// It reports whether there were any.
func (p *Plan) mergeCycles() (merged bool) {
	for _, cycle := range cycles(p.targets(), func(t *Target, e edge) bool { return e.to.Package == t.Package }) {
		if canMerge(cycle...) {
			merged = true
			for _, t := range cycle[1:] {
				cycle[0].absorb(t)
			}
		}
	}
	return merged
}

// breakCycles deals with the cycles that no merge can end. A dependency that only the linker needs
// moves up to the programs. One that an include needs is left for the user to cure.
func (l *linker) breakCycles() {
	users := l.users()
	for _, cycle := range cycles(l.all, func(*Target, edge) bool { return true }) {
		for _, t := range cycle {
			var lifted []*Target
			t.edges = slices.DeleteFunc(t.edges, func(e edge) bool {
				lift := e.linkOnly && slices.Contains(cycle, e.to)
				if lift && !slices.Contains(lifted, e.to) {
					lifted = append(lifted, e.to)
				}
				return lift
			})
			t.Deps = slices.DeleteFunc(t.Deps, func(dep Dep) bool { return dep.Include == nil && slices.Contains(lifted, dep.Target) })
			for _, to := range lifted {
				to.AlwaysLink = true // it comes before its caller on the linker's command line
				for user := range reach(users, []*Target{t}) {
					if user.Form.isProgram() {
						user.depend(Dep{Target: to})
					}
				}
			}
		}
	}
	for _, cycle := range cycles(l.all, func(*Target, edge) bool { return true }) {
		var labels []string
		for _, t := range cycle {
			labels = append(labels, t.Label().String())
		}
		for i, t := range cycle {
			if i == 0 || cycle[i-1].Package != t.Package {
				l.warn(t.Package, "%s include one another, which Bazel does not allow. Move the headers that they share to one folder.",
					strings.Join(labels, " and "))
			}
		}
	}
}

// users returns the edges reversed.
func (l *linker) users() map[*Target][]*Target {
	users := map[*Target][]*Target{}
	for _, t := range l.all {
		for _, e := range t.edges {
			users[e.to] = append(users[e.to], t)
		}
	}
	return users
}

// reach returns the targets that some lead to, themselves included.
func reach(next map[*Target][]*Target, from []*Target) map[*Target]bool {
	reached := map[*Target]bool{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if t := queue[0]; !reached[t] {
			reached[t] = true
			queue = append(queue, next[t]...)
		}
	}
	return reached
}
