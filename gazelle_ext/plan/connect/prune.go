package connect

import (
	"regexp"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/need"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// pruner removes the dependencies that provably nothing uses.
type pruner struct {
	*graph
	// borrowed holds the targets, and borrowedLibraries the vendor libraries, that some code uses
	// without depending on them itself.
	borrowed          map[*group.Target]bool
	borrowedLibraries map[string]bool
	users             users
	wordings          map[*node]*wording
}

func (g *graph) prune() {
	p := &pruner{graph: g, wordings: map[*node]*wording{}}
	for dropped := true; dropped && !g.unsure; {
		dropped = false
		for _, n := range g.planned {
			for _, e := range slices.Clone(n.edges) {
				if !g.unsure && p.isCandidate(n, e) && p.isUnneeded(n, e) {
					n.edges = slices.DeleteFunc(n.edges, func(other *edge) bool { return other == e })
					n.Drop, dropped = append(n.Drop, *e.written), true
					p.users[e.to] = slices.DeleteFunc(p.users[e.to], func(user *node) bool { return user == n })
				}
			}
		}
	}
}

// isCandidate reports whether nothing at or below an edge speaks for it.
func (p *pruner) isCandidate(n *node, e *edge) bool {
	// A library with no sources of its own may be there to bundle others.
	if e.used || e.written == nil || e.written.Fixed || e.to == nil || !n.CanEdit(e.written.Attr) || !n.Compiles() || p.isObscure(n) ||
		strings.Contains(n.Rule.Text, ":"+e.label.Name) {
		return false
	}
	return !slices.ContainsFunc(p.below(anyEdge, e.to), func(d *node) bool {
		return d.AlwaysLink || d.anyRule(func(r *existing.Rule) bool { return r.AlwaysLink || r.RDC && d.needs.Partial })
	}) && !slices.ContainsFunc(p.lostWithout(n, e), func(d *node) bool { return p.mattersByItself(n, d) })
}

// isObscure reports whether n may need more than is known.
func (p *pruner) isObscure(n *node) bool {
	return n.Form != existing.Files && (n.Folder == nil || n.needs.Partial || n.needs.Undefined || n.needs.Unresolved != nil || p.inDoubt(n) ||
		n.anyRule(func(r *existing.Rule) bool { return !r.Understood || r.Has("linkshared") }))
}

// lostWithout returns the nodes that n may no longer reach when an edge goes.
func (p *pruner) lostWithout(n *node, gone *edge) []*node {
	kept := p.below(func(from *node, e *edge) bool { return e != gone && sureEdge(from, e) }, n)
	return slices.DeleteFunc(p.below(anyEdge, gone.to), func(d *node) bool { return slices.Contains(kept, d) })
}

// mattersByItself reports whether depending on d can change n's build though no code names anything of d.
func (p *pruner) mattersByItself(n, d *node) bool {
	// Nothing can include a library that has no header, so whoever listed it wanted it linked.
	headerless := d.Compiles() && !slices.ContainsFunc(d.Members, func(m group.Member) bool { return !m.Compiled })
	return headerless || d.Form != existing.Library ||
		slices.ContainsFunc(p.edgesOf(d), func(e *edge) bool { return e.to == nil && p.vendorName(e.label) == "" }) ||
		d.anyRule(func(r *existing.Rule) bool {
			return !r.Understood || r.Opaque || r.SideEffects || r.Constrained || addsDefines(r, n.Rule)
		})
}

// isUnneeded reports whether no code anywhere uses what an edge leads to, other than through edges of its own.
func (p *pruner) isUnneeded(n *node, e *edge) bool {
	if p.users == nil {
		p.survey()
	}
	above, lost := p.users.above(n), p.lostWithout(n, e)
	// Code is compiled and linked together with all that its users depend on.
	together := slices.DeleteFunc(p.below(anyEdge, above...), func(other *node) bool { return slices.Contains(lost, other) })
	if p.unsure || slices.ContainsFunc(together, func(other *node) bool { return p.isObscure(other) || p.wordingOf(other).computesIncludes }) {
		return false
	}
	// A test loads each library as a shared one, and so runs its initializers though it calls nothing.
	loadsAll := slices.ContainsFunc(above, func(user *node) bool {
		return user.Form == existing.Test || user.anyRule(func(r *existing.Rule) bool { return r.Has("linkstatic") })
	})
	return !slices.ContainsFunc(lost, func(d *node) bool {
		dependents := p.users[d]
		return p.borrowed[d.Target] || d.needs.Partial || d.needs.HasMain() || d.replacesAllocator() || p.implementsForeignHeader(d) || p.givesSearchedFolder(d) || loadsAll && d.hasUndeclaredSource() ||
			slices.ContainsFunc(d.edges, func(e *edge) bool { return p.borrowedLibraries[p.vendorName(e.label)] }) ||
			slices.ContainsFunc(together, func(other *node) bool {
				return (other == n || !slices.Contains(dependents, other)) && p.mentions(other, d)
			})
	})
}

// allocator matches the functions that a library may replace for a whole program, which calls them unawares.
var allocator = regexp.MustCompile(`^(operator ?(new|delete).*|malloc|calloc|realloc|free|__wrap_.*|__[a-z]+san_.*)$`)

func (n *node) replacesAllocator() bool {
	return slices.ContainsFunc(n.needs.Scans, func(s *sources.Scan) bool {
		return slices.ContainsFunc(s.Defines, func(symbol scan.Symbol) bool { return symbol.Scope == "" && allocator.MatchString(symbol.Name) })
	})
}

// hasUndeclaredSource reports whether a source of n defines nothing that a header declares.
func (n *node) hasUndeclaredSource() bool {
	return slices.ContainsFunc(n.needs.Scans, func(s *sources.Scan) bool {
		return !slices.ContainsFunc(s.Defines, func(symbol scan.Symbol) bool { return symbol.Header != nil })
	})
}

// survey notes what the whole workspace relies on.
func (p *pruner) survey() {
	p.borrowed, p.borrowedLibraries, p.users = map[*group.Target]bool{}, map[string]bool{}, p.graph.users()
	for _, n := range p.all() {
		for _, wanted := range n.borrowed {
			for _, t := range wanted.Providers {
				p.borrowed[t] = true
			}
			if wanted.Kind == need.Named {
				p.borrowed[p.Groups.Find(wanted.Label())] = true
			}
			if wanted.Kind == need.Vendor && wanted.Strength == need.Required {
				p.borrowedLibraries[wanted.Library] = true
			}
		}
		for _, e := range n.edges {
			if e.written == nil && e.to != nil && !p.Updated(n.Package) {
				p.borrowed[e.to.Target] = true
			}
		}
	}
}

// implementsForeignHeader reports whether d defines something that a header of another target declares.
func (p *pruner) implementsForeignHeader(d *node) bool {
	return slices.ContainsFunc(d.needs.Scans, func(s *sources.Scan) bool {
		return slices.ContainsFunc(s.Defines, func(symbol scan.Symbol) bool {
			return symbol.Header != nil && !slices.Contains(p.Groups.Owners(sources.FileOf(symbol.Header)), d.Target)
		})
	})
}

// givesSearchedFolder reports whether d's includes may be how some code finds another target's header.
func (p *pruner) givesSearchedFolder(d *node) bool {
	return d.anyRule(func(r *existing.Rule) bool {
		return slices.ContainsFunc(r.Includes, func(root string) bool {
			return slices.ContainsFunc(p.Classes.Code, func(f *tree.File) bool {
				return tree.Within(f.Path, root) && p.Classes.Of(f).Includers != nil && !slices.Contains(p.Groups.Owners(f), d.Target)
			})
		})
	})
}
