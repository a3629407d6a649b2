package connect

import (
	"regexp"
	"slices"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/libs"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/need"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/sources"
)

// isSafeToAdd reports whether a rule that works would still work with one more edge.
func (g *graph) isSafeToAdd(n, to *node, wanted need.Need, reached bool) bool {
	if to != nil && !reached && g.isBuiltFrom(to, n) {
		return false
	}
	// A back end that cannot build a dependency is one that n is not meant for either.
	constrained := to != nil && (n.Backends == 0 || to.Backends == 0) && slices.ContainsFunc(g.below(anyEdge, to), func(d *node) bool {
		return d.anyRule(func(r *existing.Rule) bool { return r.Constrained })
	})
	switch wanted.Kind {
	case need.Symbol:
		alwaysLinked := to.anyRule(func(r *existing.Rule) bool { return r.AlwaysLink })
		return !reached && !constrained && !alwaysLinked && !g.inDoubt(n) && !(wanted.Contested && n.Form == existing.Library) &&
			(to.IsNew() || n.Form != existing.Library || !g.isLinkedByUsers(n, to))
	case need.Header:
		if constrained && (reached || wanted.Public) || wanted.Picked && g.inDoubt(n) || g.prefersVendor(n, to, wanted) {
			return false
		}
		if reached { // listing it must bring nothing that some configuration does without
			return wanted.Include.Certain && len(wanted.Providers) == 1 && slices.Contains(g.below(sureEdge, n), to)
		}
		// While only a header has the include, the users of that may be getting the file by themselves.
		compiled := slices.ContainsFunc(n.needs.Scans, func(s *sources.Scan) bool { return slices.Contains(s.Taken, wanted.Include) })
		if !compiled && (len(wanted.Providers) > 1 || g.altersUsers(n, to)) &&
			slices.ContainsFunc(wanted.Providers, func(t *group.Target) bool { return g.isLinkedByUsers(n, g.node(t)) }) {
			return false
		}
		return wanted.Include.Certain && len(wanted.Providers) == 1 || !g.inDoubt(n) && !n.Rule.Opaque
	case need.Vendor:
		if wanted.Library == libs.MPI && g.linksOwnMPI(n) {
			return false
		}
	}
	return !reached && (wanted.Include.Override != label.NoLabel || !g.inDoubt(n))
}

var mpiLinkOption = regexp.MustCompile(`(-l|lib)(open)?mpi(ch|cxx)?(\b|_)`)

// linksOwnMPI reports whether the options of n, or of a target below it, name an MPI. A program cannot hold two.
func (g *graph) linksOwnMPI(n *node) bool {
	return slices.ContainsFunc(g.below(anyEdge, n), func(d *node) bool {
		return d.anyRule(func(r *existing.Rule) bool { return mpiLinkOption.MatchString(r.Text) })
	})
}

// isForOneBranch reports, with a warning, whether only the sources in a select() need a GPU's library.
// Outside that select(), the dependency would make Bazel skip the rule for every other GPU.
func (g *graph) isForOneBranch(n *node, e *edge, wanted need.Need) bool {
	if n.IsNew() || wanted.Include == nil || wanted.Platforms != nil {
		return false
	}
	var takers []string
	for _, s := range n.needs.Scans {
		if !slices.Contains(s.Taken, wanted.Include) {
			continue
		}
		if !slices.ContainsFunc(n.Rule.Entries, func(entry existing.Entry) bool { return entry.Path == s.File.Path && entry.Conditional }) {
			return false
		}
		takers = append(takers, s.File.Path)
	}
	forGPU := wanted.Kind == need.Vendor || e.to != nil && slices.ContainsFunc(g.below(sureEdge, e.to), func(d *node) bool {
		return len(d.Languages) == 1 && d.Language().HasQualifiers()
	})
	if takers == nil || !forGPU {
		return false
	}
	g.warn(n, report.Withheld, "", "%s needs %s, but %s lists that file in a select(). Add the dependency to the same branch by hand.", takers[0], e.label, n.Label())
	return true
}

// prefersVendor reports whether n has been given the vendor's library for a header that the tree has too.
func (g *graph) prefersVendor(n, own *node, wanted need.Need) bool {
	chosen := slices.ContainsFunc(wanted.Include.Hidden, func(lib *libs.Library) bool {
		vendors := need.Need{Kind: need.Vendor, Library: lib.Name, Alternatives: []string{lib.NeutralName}}
		return slices.ContainsFunc(g.below(anyEdge, n), func(d *node) bool {
			return slices.ContainsFunc(d.edges, func(e *edge) bool {
				// Every library of a toolkit brings the headers that its compiler implies.
				return e.written != nil && (g.meets(e, vendors) || lib.ImplicitIn != nil && g.vendorName(e.label) != "")
			})
		})
	})
	if chosen {
		g.warn(n, report.Ambiguous, own.Label().String(), "%s gets %s from the toolkit, though %s has it too. To use that one, put it in the place of the toolkit's library.",
			n.Label(), wanted.Include, own.Label())
	}
	return chosen
}

// altersUsers reports whether n's users would get macros, options or linked code from a dependency of n.
func (g *graph) altersUsers(n, dependency *node) bool {
	return slices.ContainsFunc(g.below(anyEdge, dependency), func(d *node) bool {
		return d.anyRule(func(r *existing.Rule) bool { return r.SideEffects || r.UnknownDefines || addsDefines(r, n.Rule) })
	})
}

// addsDefines reports whether one rule gives its users a macro that another does not.
func addsDefines(r, other *existing.Rule) bool {
	return slices.ContainsFunc(r.PublicDefines, func(define string) bool { return !slices.Contains(other.PublicDefines, define) })
}

// isBuiltFrom reports whether the data, the tools or the generated files of a target, or of one below it,
// need n. A cycle of dependencies alone is for [graph.untangle].
func (g *graph) isBuiltFrom(target, n *node) bool {
	var inputs []*node
	seen := map[*node]bool{}
	for queue := g.below(anyEdge, target); len(queue) > 0; queue = queue[1:] {
		d := queue[0]
		if seen[d] || d.IsNew() {
			continue
		}
		seen[d] = true
		labels := slices.Clone(d.Rule.References)
		for _, r := range g.Reader.Existing.Package(d.Package).Rules {
			if d.Rule.Opaque && r.Form == existing.Files {
				labels = append(labels, r.Label)
			}
		}
		for _, l := range labels {
			if input := g.find(l); input != nil {
				below := g.below(anyEdge, input)
				inputs, queue = append(inputs, below...), append(queue, below...)
			}
		}
	}
	return slices.Contains(inputs, n)
}

// isLinkedByUsers reports whether something that depends on n brings another library along itself.
func (g *graph) isLinkedByUsers(n, library *node) bool {
	u := g.users()
	theirs := u.above(library)
	return slices.ContainsFunc(u.above(n), func(user *node) bool { return slices.Contains(theirs, user) })
}
