package connect

import (
	"fmt"
	"slices"

	"rules_offload/gazelle_ext/libs"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/need"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
)

// sees reports whether the visibility of a target lets n depend on it.
func (g *graph) sees(n, to *node) bool {
	if n.Package == to.Package {
		return true
	}
	if !to.IsNew() {
		return g.Reader.Existing.Sees(n.Package, to.Rule.Visibility)
	}
	pkg := g.Reader.Existing.Package(to.Package)
	return pkg == nil || pkg.DefaultVisibility == nil || g.Reader.Existing.Sees(n.Package, pkg.DefaultVisibility)
}

// permit reports whether Bazel would accept an edge. It may turn the edge to a visible alias or umbrella.
func (g *graph) permit(n *node, e *edge, wanted need.Need, reached bool) bool {
	if wanted.Kind == need.Named {
		return true // the user has said so
	}
	why, to := "", e.to
	switch {
	case !to.IsNew() && !to.Rule.Understood && wanted.Kind == need.Header && !need.Exports(g.Reader, to.Target, wanted.Include.Header()):
		why = "is not known to offer its srcs to others"
	case to.TestOnly && !n.TestOnly && !n.IsNew():
		why = "is testonly"
	case g.sees(n, to):
		return true
	case reached:
		return false
	default:
		if facade := g.facadeOf(n, to); facade != nil {
			known := slices.ContainsFunc(n.edges, func(old *edge) bool { return old.to == facade })
			e.to, e.label = facade, facade.Label()
			return !known
		}
		why = "is not visible to it"
	}
	if !reached && wanted.Strength == need.Required && (wanted.Include != nil || n.IsNew()) {
		g.refuse(n, to, wanted, why)
	}
	return false
}

// refuse notes and reports why a need of n is not met.
func (g *graph) refuse(n, to *node, wanted need.Need, why string) {
	why = fmt.Sprintf("needs %s, which %s. Mend that, or name another target with a resolve directive.", to.Label(), why)
	if n.refused == nil {
		n.refused = map[*sources.Include]string{}
	}
	n.refused[wanted.Include] = why
	g.warn(n, report.Withheld, to.Label().String(), "%s %s", n.Label(), why)
}

// hiddenBy returns a header of the system whose name a file of a library would have under an include folder, or "".
func (g *graph) hiddenBy(library *node, root string) string {
	for _, m := range library.Members {
		if tree.Within(m.Path, root) && libs.IsSystem(tree.Relative(root, m.Path)) {
			return tree.Relative(root, m.Path)
		}
	}
	return ""
}

// facadeOf returns the target with the fewest dependencies that has no code of its own, that n may
// depend on, and that passes on a hidden library. It is nil if there is none.
func (g *graph) facadeOf(n, hidden *node) (best *node) {
	size := 0
	for _, c := range g.all() {
		if c.IsNew() || !c.Rule.Understood || c.Form != existing.Library || c.Compiles() || c == n || c.TestOnly && !n.TestOnly || !g.sees(n, c) {
			continue
		}
		given := g.below(func(from *node, e *edge) bool { return !e.private && e.written != nil && !from.Compiles() }, c)
		if slices.Contains(given, hidden) && (best == nil || len(given) < size) {
			best, size = c, len(given)
		}
	}
	return best
}

// addIncludeFolder sees that the compiler finds the header of an include of n, which provider has.
// fresh is set when n could not reach the header before.
func (g *graph) addIncludeFolder(n, provider *node, wanted need.Need, fresh bool) {
	inc := wanted.Include
	if !inc.Rooted || wanted.Strength == need.Possible || !provider.CanEdit("includes") && provider.Folder != nil || slices.Contains(provider.Includes, inc.Root) {
		return
	}
	if !provider.IsNew() {
		if inc.Root == "" && provider.Rule.Opaque { // the prefix may not fit the files that are not known
			return
		}
		unlisted := g.Reader.Existing.Listings(inc.File.Path) == nil || g.Reader.Existing.Listings(inc.From.Path) == nil
		evident := n.IsNew() || unlisted || fresh || !g.inDoubt(n) && inc.From.Kind == tree.Source && wanted.Strength == need.Required
		if !evident || !provider.Rule.Editable || g.isSearched(n, provider, wanted) {
			return
		}
		if hidden := g.hiddenBy(provider, inc.Root); hidden != "" {
			g.refuse(n, provider, wanted, fmt.Sprintf("would hide the system's <%s> from its users if it had the include folder", hidden))
			return
		}
	}
	provider.Includes = append(provider.Includes, inc.Root)
}

// isSearched reports whether n's options, or the targets below it, already let the compiler find a header.
func (g *graph) isSearched(n, provider *node, wanted need.Need) bool {
	inc := wanted.Include
	gives := func(giver *node) bool {
		return giver.anyRule(func(r *existing.Rule) bool {
			name, renamed := r.Renaming.Apply(giver.Package, inc.File.Path)
			return slices.Contains(r.Includes, inc.Root) || renamed && slices.Contains(inc.Spellings(), name)
		})
	}
	return gives(provider) || n.anyRule(func(r *existing.Rule) bool { return slices.Contains(r.SearchPaths, inc.Root) }) ||
		slices.ContainsFunc(g.below(anyEdge, n), gives)
}
