package connect

import (
	"cmp"
	"slices"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/need"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// meetNeeds adds the edges that are lacking. New targets come first, because whether one is testonly
// decides who may depend on it.
func (g *graph) meetNeeds() {
	for _, n := range g.planned {
		if n.IsNew() {
			g.meetNeedsOf(n)
		}
	}
	needsTestOnly := g.reaches(func(n *node) bool { return n.TestOnly })
	for _, n := range g.planned {
		if n.IsNew() {
			n.TestOnly = needsTestOnly(n)
		}
	}
	for _, n := range g.planned {
		if !n.IsNew() {
			g.meetNeedsOf(n)
		}
	}
}

func (g *graph) meetNeedsOf(n *node) {
	var unmet []need.Need
	for _, wanted := range n.needs.List {
		if wanted.Kind == need.Header && wanted.Providers[0] == n.Target {
			g.addIncludeFolder(n, n, wanted, false)
		} else if !g.useEdges(n, wanted) {
			unmet = append(unmet, wanted)
		} else if !slices.ContainsFunc(n.edges, func(e *edge) bool { return g.meets(e, wanted) && (e.written == nil || !e.written.Conditional) }) {
			n.borrowed = append(n.borrowed, wanted) // in the other configurations
		}
	}
	// The surest come first, since the edges that they add may meet the others.
	slices.SortStableFunc(unmet, func(a, b need.Need) int {
		return cmp.Or(cmp.Compare(a.Strength, b.Strength), cmp.Compare(max(len(a.Providers), 1), max(len(b.Providers), 1)))
	})
	for _, wanted := range unmet {
		// A vendor library that is no reason to add an edge can only be one to keep an edge that has none.
		idle := wanted.Kind == need.Vendor && wanted.Strength == need.Possible && !slices.ContainsFunc(n.edges, func(e *edge) bool { return !e.used })
		if idle || g.useEdges(n, wanted) {
			continue
		}
		if !g.meet(n, wanted) {
			n.borrowed = append(n.borrowed, wanted)
		}
	}
}

// meets reports whether the target of an edge is one that a need asks for.
func (g *graph) meets(e *edge, wanted need.Need) bool {
	switch wanted.Kind {
	case need.Vendor:
		name := g.vendorName(e.label)
		return name != "" && (name == wanted.Library || slices.Contains(wanted.Alternatives, name))
	case need.Named:
		named := wanted.Label()
		return e.label == named || e.written != nil && e.label == label.New(named.Repo, named.Pkg, frameworkMains[named.Name])
	case need.Proto:
		return e.proto == wanted.Include.Proto || e.to != nil && e.to == g.protoLibrary(wanted.Include.Proto)
	}
	return e.to != nil && slices.Contains(wanted.Providers, e.to.Target)
}

// useEdges marks n's own edges that meet a need, and reports whether there are any.
func (g *graph) useEdges(n *node, wanted need.Need) (met bool) {
	for _, e := range n.edges {
		if !g.meets(e, wanted) {
			continue
		}
		met, e.used, e.included = true, true, e.included || wanted.Include != nil
		e.always = e.always || wanted.Platforms == nil && wanted.Strength != need.Possible
		if e.written != nil && !e.written.Fixed && wanted.Platforms != nil && !e.always && n.gainsBackends() && n.CanEdit(e.written.Attr) {
			n.Drop = append(n.Drop, *e.written) // it moves into the select()
			e.written, e.platforms = nil, wanted.Platforms
		}
		if e.written == nil && wanted.Strength != need.Possible {
			e.private = e.private && !(wanted.Public && wanted.Include != nil)
			if e.platforms == nil || wanted.Platforms == nil {
				e.platforms = nil
			} else {
				e.platforms = slices.Compact(slices.Sorted(slices.Values(slices.Concat(e.platforms, wanted.Platforms))))
			}
		} else if e.written != nil && e.private && wanted.Public && wanted.Include != nil && wanted.Strength == need.Required && !e.written.Fixed && n.CanEdit("deps") &&
			(e.to == nil || !g.altersUsers(n, e.to)) {
			n.Drop = append(n.Drop, *e.written) // a header has come to include it
			e.written, e.private = nil, false
		}
		if wanted.Kind == need.Header {
			g.addIncludeFolder(n, e.to, wanted, e.written == nil)
		}
	}
	return met
}

// gainsBackends reports whether n's rule has had one language, and is to choose among several.
func (n *node) gainsBackends() bool {
	return !n.IsNew() && len(n.Rule.Languages) <= 1 && n.Portable && n.Backends.IsChoice()
}

// meet deals with a need that none of n's edges meets, and reports whether it added one that does.
func (g *graph) meet(n *node, wanted need.Need) bool {
	reached := false
	if !n.IsNew() || wanted.Kind == need.Header && len(wanted.Providers) > 1 {
		var served bool
		if reached, served = g.useRoutes(n, wanted); served || reached && (n.IsNew() || wanted.Picked) {
			return false
		}
	}
	e := g.edgeFor(n, wanted)
	if e == nil || !n.CanEdit("deps") || n.Outdated && wanted.Platforms != nil || !g.isWorthAdding(n, e.to, wanted) || !n.IsNew() && !g.isSafeToAdd(n, e.to, wanted, reached) {
		return false
	}
	if !reached && g.isForOneBranch(n, e, wanted) || e.to != nil && !g.permit(n, e, wanted, reached) {
		return false
	}
	if inc := wanted.Include; wanted.Kind == need.Header && inc.Conditional && inc.From.Kind != tree.Source {
		g.all() // whose dependency it is hangs on all that include the header
	}
	e.used, e.included, e.platforms = true, wanted.Include != nil, wanted.Platforms
	e.private = !wanted.Public && n.Form == existing.Library && n.CanEdit("implementation_deps") &&
		(n.IsPlain() || n.Rule != nil && n.Rule.Has("implementation_deps"))
	n.edges = append(n.edges, e)
	if wanted.Kind == need.Header {
		g.addIncludeFolder(n, g.node(wanted.Providers[0]), wanted, !reached)
	}
	return true
}

// useRoutes finds the written edges below which a need is met. served reports that one of them is there
// for that purpose: an alias or an umbrella, or a library of which n uses nothing else.
func (g *graph) useRoutes(n *node, wanted need.Need) (reached, served bool) {
	passesOn := func(_ *node, e *edge) bool { return !e.private || wanted.Kind == need.Symbol }
	var routes []*edge
	for _, first := range n.edges {
		if first.to != nil && (first.written != nil || len(wanted.Providers) > 1) && slices.ContainsFunc(g.below(passesOn, first.to), func(via *node) bool {
			return slices.ContainsFunc(g.edgesOf(via), func(e *edge) bool { return passesOn(via, e) && g.meets(e, wanted) })
		}) {
			routes = append(routes, first)
		}
	}
	for _, e := range routes {
		if !e.used || e.route || e.to.Members == nil || e.written != nil && e.written.Conditional {
			e.used, e.route, served = true, true, true
		}
	}
	return routes != nil, served
}

// edgeFor returns the edge that would meet a need, or nil.
func (g *graph) edgeFor(n *node, wanted need.Need) *edge {
	var e edge
	switch wanted.Kind {
	case need.Vendor:
		e.label = g.vendorLabel(wanted.Library)
	case need.Named:
		e.to, e.label = g.find(wanted.Label()), wanted.Label()
	case need.Proto:
		if e.to = g.protoLibrary(wanted.Include.Proto); e.to == nil {
			e.proto = wanted.Include.Proto
		} else {
			e.label = e.to.Label()
		}
	default:
		e.to = g.node(wanted.Providers[0])
		e.label = labelToDependOn(e.to.Target)
	}
	if e.to == n {
		return nil
	}
	return &e
}

func labelToDependOn(t *group.Target) label.Label {
	l := t.Label()
	if t.Rule != nil && t.Rule.Kind == "offload_shared_library" {
		l.Name += ".lib"
	}
	return l
}

// isWorthAdding reports whether a need is a reason for an edge. to is nil for a target outside the workspace.
func (g *graph) isWorthAdding(n, to *node, wanted need.Need) bool {
	isNew := n.IsNew() || to != nil && to.IsNew()
	switch {
	case wanted.Strength == need.Possible:
		return false
	case wanted.Strength == need.Conditional && to != nil && to.needs.LacksHeader():
		return false // n builds as long as the macro is not set, and would not with that dependency
	case wanted.Kind == need.Symbol:
		// Far from GPU code, people say which libraries need one another, as they do with gazelle_cc.
		besideGPU := g.Groups.BesideGPUCode(n.Target) || g.Groups.BesideGPUCode(to.Target)
		return (besideGPU || n.IsNew() && n.Form.IsProgram() || isNew && (to.Package == n.Package || to.Detached)) && (wanted.Strength == need.Required || isNew)
	case wanted.Strength == need.Required:
		return true
	case wanted.Kind == need.Named && wanted.Include.Override != label.NoLabel:
		return n.IsNew()
	case to == nil:
		return n.IsNew() && n.IsPlain() && !g.Groups.BesideGPUCode(n.Target)
	}
	// Whoever sets the macro must find the header, but no vendor is forced on them for that.
	return isNew && (to.Language() == scan.CC || to.Language() == n.Language())
}
