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
				if !g.unsure && p.reasonToKeep(n, e) == (keep{}) {
					n.edges = slices.DeleteFunc(n.edges, func(other *edge) bool { return other == e })
					n.Drop, dropped = append(n.Drop, *e.written), true
					p.users[e.to] = slices.DeleteFunc(p.users[e.to], func(user *node) bool { return user == n })
				}
			}
		}
	}
}

// keep is a reason to keep an edge. Its zero value is none.
type keep struct {
	// why is a clause, which follows the label of about if that is set.
	why   string
	about *node
}

func (p *pruner) reasonToKeep(n *node, e *edge) keep {
	if reason := p.reasonBelow(n, e); reason != (keep{}) {
		return reason
	}
	return p.reasonElsewhere(n, e)
}

// reasonBelow returns what speaks for an edge, at it or below it.
func (p *pruner) reasonBelow(n *node, e *edge) keep {
	switch {
	case e.used || e.written == nil:
		return keep{why: "code needs it"}
	case !n.Compiles():
		return keep{why: "a rule with no sources may be there to bundle others"}
	case e.written.Fixed || !n.CanEdit(e.written.Attr):
		return keep{why: "Gazelle edits only plain lists in plain calls, with no # keep"}
	case e.to == nil:
		return keep{why: "Gazelle removes only the rules of this workspace"}
	case p.isObscure(n):
		return keep{"has code, includes or options that Gazelle cannot follow", n}
	case strings.Contains(n.Rule.Text, ":"+e.label.Name):
		return keep{why: "another attribute names it"}
	}
	for _, d := range p.below(anyEdge, e.to) {
		if d.AlwaysLink || d.anyRule(func(r *existing.Rule) bool { return r.AlwaysLink }) {
			return keep{"has alwayslink", d}
		}
		if d.anyRule(func(r *existing.Rule) bool { return r.RDC && d.needs.Partial }) {
			return keep{"has rdc and code that was not scanned", d}
		}
	}
	for _, d := range p.lostWithout(n, e) {
		if why := p.mattersByItself(n, d); why != "" {
			return keep{why, d}
		}
	}
	return keep{}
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

// mattersByItself says how depending on d can change n's build though no code names anything of d, or returns "".
func (p *pruner) mattersByItself(n, d *node) string {
	switch {
	case d.Compiles() && !slices.ContainsFunc(d.Members, func(m group.Member) bool { return !m.Compiled }):
		return "has no header, so whoever listed it wanted it linked"
	case d.Form != existing.Library:
		return "is not a library"
	case slices.ContainsFunc(p.edgesOf(d), func(e *edge) bool { return e.to == nil && p.vendorName(e.label) == "" }):
		return "brings a dependency from outside the workspace"
	case d.anyRule(func(r *existing.Rule) bool { return !r.Understood || r.Opaque }):
		return "has a kind or code that Gazelle cannot read"
	case d.anyRule(func(r *existing.Rule) bool { return r.SideEffects || r.Constrained || addsDefines(r, n.Rule) }):
		return "passes on macros, options or constraints"
	}
	return ""
}

// reasonElsewhere returns how some code may use what an edge leads to, other than through edges of its own.
func (p *pruner) reasonElsewhere(n *node, e *edge) keep {
	if p.users == nil {
		p.survey()
	}
	above, lost := p.users.above(n), p.lostWithout(n, e)
	// Code is compiled and linked together with all that its users depend on.
	together := slices.DeleteFunc(p.below(anyEdge, above...), func(other *node) bool { return slices.Contains(lost, other) })
	if p.unsure {
		return keep{why: "code outside the scope may use it"}
	}
	if i := slices.IndexFunc(together, func(other *node) bool { return p.isObscure(other) || p.wordingOf(other).computesIncludes }); i >= 0 {
		return keep{"is linked with it, and has code, includes or options that Gazelle cannot follow", together[i]}
	}
	// A test loads each library as a shared one, and so runs its initializers though it calls nothing.
	loadsAll := slices.ContainsFunc(above, func(user *node) bool {
		return user.Form == existing.Test || user.anyRule(func(r *existing.Rule) bool { return r.Has("linkstatic") })
	})
	for _, d := range lost {
		dependents := p.users[d]
		switch {
		case p.borrowed[d.Target] || slices.ContainsFunc(d.edges, func(e *edge) bool { return p.borrowedLibraries[p.vendorName(e.label)] }):
			return keep{"gives something that other code uses without depending on it", d}
		case d.needs.Partial:
			return keep{"has code that was not scanned", d}
		case d.needs.HasMain() || d.replacesAllocator():
			return keep{"defines main or replaces an allocator", d}
		case p.implementsForeignHeader(d):
			return keep{"defines what a header of another rule declares", d}
		case p.givesSearchedFolder(d):
			return keep{"has includes through which another rule's header may be found", d}
		case loadsAll && d.hasUndeclaredSource():
			return keep{"has a source that may act when it is loaded", d}
		case slices.ContainsFunc(together, func(other *node) bool {
			return (other == n || !slices.Contains(dependents, other)) && p.mentions(other, d)
		}):
			return keep{"has a header or a symbol that linked code names, if only in a comment or for another build", d}
		}
	}
	return keep{}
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
