package connect

import (
	"maps"
	"slices"

	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/need"
	"rules_offload/gazelle_ext/plan/tree"
)

// regroup returns the hints of the first remedy that ends some of the cycles, or nil. Each remedy voids
// the hints of those after it, which were for other targets. The first only grows, so this ends.
func (g *graph) regroup(cycles [][]*node) *group.Hints {
	old := g.Hints
	if united := g.foldersToUnite(cycles); len(united) > len(old.Unite) {
		return &group.Hints{Omit: old.Omit, Unite: united}
	}
	hints := group.Hints{Omit: old.Omit, Unite: old.Unite, Split: slices.Clone(old.Split)}
	for _, n := range slices.Concat(cycles...) {
		if n.WholeFolder && !slices.Contains(hints.Split, n.Folder) {
			hints.Split = append(hints.Split, n.Folder)
		}
	}
	if len(hints.Split) > len(old.Split) {
		return &hints
	}
	if hints.Detach = g.headersToDetach(); len(hints.Detach) > len(old.Detach) {
		return &hints
	}
	hints.Join = slices.Clone(old.Join)
	for _, cycle := range g.cycles(func(from *node, e *edge) bool { return e.to.Package == from.Package }) {
		parts := [][]*node{cycle}
		if !g.canJoin(cycle) { // what only the linker needs can be lifted, so the rest may do
			parts = g.cycles(func(from *node, e *edge) bool {
				return e.included && slices.Contains(cycle, from) && slices.Contains(cycle, e.to)
			})
		}
		for _, part := range parts {
			var keys []group.Key
			for _, n := range part {
				keys = append(keys, n.Key())
			}
			if g.canJoin(part) && !slices.ContainsFunc(hints.Join, func(tried []group.Key) bool { return slices.Equal(tried, keys) }) {
				hints.Join = append(hints.Join, keys)
			}
		}
	}
	if len(hints.Join) > len(old.Join) {
		return &hints
	}
	return nil
}

func spansPackages(cycle []*node) bool {
	return slices.ContainsFunc(cycle, func(n *node) bool { return n.Package != cycle[0].Package })
}

// foldersToUnite adds the folders whose files include one another across packages, and those between
// them and the folder above them all. No grouping by package can end such a cycle.
func (g *graph) foldersToUnite(cycles [][]*node) map[*tree.Folder]bool {
	united := map[*tree.Folder]bool{}
	maps.Copy(united, g.Hints.Unite)
	var files []*tree.File
	includes := map[*tree.File][]*tree.File{}
	for _, cycle := range cycles {
		if !spansPackages(cycle) {
			continue
		}
		for _, n := range cycle {
			for _, wanted := range n.needs.List {
				if inc := wanted.Include; wanted.Kind == need.Header && inc.File != nil && wanted.Strength != need.Possible &&
					(wanted.Providers[0] == n.Target || slices.ContainsFunc(n.edges, func(e *edge) bool { return g.meets(e, wanted) })) {
					files, includes[inc.From] = append(files, inc.From), append(includes[inc.From], inc.File)
				}
			}
		}
	}
	for _, knot := range knots(files, func(f *tree.File, visit func(*tree.File)) {
		for _, included := range includes[f] {
			visit(included)
		}
	}) {
		top := tree.CommonFolder(knot)
		if g.Groups.PackageOf(top).Untouched || slices.ContainsFunc(knot, func(f *tree.File) bool { return f.Folder.Region != top.Region }) {
			continue
		}
		for _, f := range knot {
			for d := f.Folder; g.Groups.PackageOf(d) != g.Groups.PackageOf(top); d = d.Parent {
				united[d] = true
			}
		}
	}
	return united
}

// headersToDetach adds the headers of the new libraries that close a cycle only by holding several files,
// where one rule cannot take the place of the cycle.
func (g *graph) headersToDetach() map[*tree.File]bool {
	detached := map[*tree.File]bool{}
	maps.Copy(detached, g.Hints.Detach)
	for _, cycle := range g.cycles(func(_ *node, e *edge) bool { return e.included || e.written != nil }) {
		if !spansPackages(cycle) && g.canJoin(cycle) {
			continue
		}
		// closesBy reports whether a source of n includes a header of the cycle, in a package that counts.
		closesBy := func(n *node, counts func(pkg string) bool) bool {
			return slices.ContainsFunc(n.needs.List, func(wanted need.Need) bool {
				return wanted.Kind == need.Header && !wanted.Public && wanted.Providers[0] != n.Target &&
					counts(wanted.Providers[0].Package) && slices.Contains(cycle, g.node(wanted.Providers[0]))
			})
		}
		// The fewest are tried first: a library is easier to use whole.
		for _, suspect := range []func(*node) bool{
			func(n *node) bool { return closesBy(n, func(pkg string) bool { return pkg != n.Package }) },
			func(n *node) bool { return closesBy(n, func(string) bool { return true }) },
			func(n *node) bool { return n.Compiles() },
		} {
			before := len(detached)
			for _, n := range cycle {
				if n.IsNew() && n.Form == existing.Library && suspect(n) {
					for _, m := range n.Members {
						if m.Kind == tree.Header {
							detached[m.File] = true
						}
					}
				}
			}
			if len(detached) > before {
				break
			}
		}
	}
	return detached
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
