package connect

import (
	"slices"

	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/need"
)

// Reasons tells why a target has its links. All but RDC are read off the finished graph, on request.
type Reasons struct {
	// RDC is nil for a target with no rdc, and WhyNoRDC then says why, if it is not for lack of a need.
	RDC      *RDCReason
	WhyNoRDC string
	// ToDeviceCode leads from a program to a target whose code needs a device link, if it reaches one.
	ToDeviceCode []*group.Target
	Deps         []DepReason
}

// RDCReason is the first thing that was found to need a target's rdc. One of Why, OwnCode and Call is set.
type RDCReason struct {
	// Why is a clause.
	Why string
	// OwnCode is set when a source of the target uses the device runtime or has an inline device variable.
	OwnCode bool
	// Call is made by Caller, to the target or from it.
	Call   need.DeviceCall
	Caller *group.Target
}

var whyDirected = map[string]string{"on": "an offload_rdc directive says so", "fixed": "its rule says so, and Gazelle may not change that"}

// noteRDC keeps the first reason, but a kernel's call says more than that a rule may not be changed.
func (g *graph) noteRDC(n *node, why RDCReason) {
	if g.Explains && (n.whyRDC == nil || n.whyRDC.Why == whyDirected["fixed"] && why.Caller != nil && why.Call.Always()) {
		n.whyRDC = new(RDCReason) // the address of why would put it on the heap in every run
		*n.whyRDC = why
	}
}

// DepReason is a dependency that a target has, gains or loses.
type DepReason struct {
	// Label is unset when Proto is the path of a .proto file whose library has no rule yet.
	Label label.Label
	Proto string
	// Added and Dropped are set when the plan changes it.
	Added, Dropped bool
	// Uses lists the needs that it meets.
	Uses []Use
	// Why is a clause that says why it is there if Uses does not. It follows the label of About, if that is set.
	Why   string
	About *group.Target
}

// Use is a need that a dependency meets.
type Use struct {
	need.Need
	// By is the target whose code has the need: the dependent, or a library that it links.
	By *group.Target
	// Of is what meets it: the dependency, or something below it. It is nil outside the workspace.
	Of    *group.Target
	Label label.Label
}

func (g *graph) reasons() func(*group.Target) Reasons {
	if !g.Explains {
		return nil
	}
	p := &pruner{graph: g, wordings: map[*node]*wording{}}
	return func(t *group.Target) Reasons {
		n := g.node(t)
		r := Reasons{RDC: n.whyRDC, WhyNoRDC: g.whyNoRDC(n)}
		if n.Form.IsProgram() {
			r.ToDeviceCode = g.pathToDeviceCode(n)
		}
		for _, e := range g.edgesOf(n) {
			r.Deps = append(r.Deps, p.explain(n, e))
		}
		for _, dep := range n.Drop {
			if !slices.ContainsFunc(r.Deps, func(kept DepReason) bool { return kept.Label == dep.Label }) {
				r.Deps = append(r.Deps, DepReason{Label: dep.Label, Dropped: true, Why: g.whyDropped(n, dep)})
			}
		}
		return r
	}
}

func (g *graph) whyNoRDC(n *node) string {
	if n.RDC {
		return ""
	}
	if n.rdcMode() == "off" {
		return "an offload_rdc directive says so"
	}
	for _, caller := range g.planned {
		for _, call := range caller.needs.DeviceCalls {
			switch {
			case !call.Always() && !caller.RDC || caller != n && call.To != n.Target:
			case call.To == nil:
				return "its rule is taken to work without, though no scanned source defines " + call.String()
			default:
				return "Gazelle may not change all the rules that would need it, though " + call.From.Path + " uses " + call.String() + " of another file"
			}
		}
	}
	return ""
}

func (g *graph) whyDropped(n *node, dep existing.Dep) string {
	switch to := g.find(dep.Label); {
	case to == nil || g.isRemoved(dep.Label):
		return "no rule has that name any more"
	case to == n || to.Label() != dep.Label:
		return "its files are now in " + to.Label().String()
	}
	return "no code here, or linked with this, includes its headers or uses its symbols"
}

func (p *pruner) explain(n *node, e *edge) DepReason {
	r := DepReason{Label: e.label, Proto: e.proto, Added: e.written == nil, Uses: p.usesOf(n, e, nil)}
	if r.Uses == nil && e.to != nil { // an alias or an umbrella
		for _, via := range p.below(anyEdge, e.to) {
			for _, lower := range p.edgesOf(via) {
				r.Uses = append(r.Uses, p.usesOf(n, lower, n.edges)...)
			}
		}
	}
	if r.Uses == nil { // a library may leave what it needs to its users
		for _, library := range p.below(anyEdge, n)[1:] {
			r.Uses = append(r.Uses, p.usesOf(library, e, p.edgesOf(library))...)
		}
	}
	switch {
	case r.Uses != nil:
	case e.used && n.Form == existing.Test && !n.needs.HasMain():
		r.Why = "it gives the test its main"
	case e.to != nil && e.to.registersOperators():
		r.Why = "it registers PyTorch operators"
	case e.used || e.written == nil:
		r.Why = "a rule that was merged with another had it"
	default:
		reason := p.reasonToKeep(n, e)
		if r.Why = reason.why; reason.about != nil {
			r.About = reason.about.Target
		}
	}
	return r
}

// usesOf returns the needs of n that an edge meets, and that none of some others does.
func (g *graph) usesOf(n *node, e *edge, others []*edge) (uses []Use) {
	for _, wanted := range n.needs.List {
		own := wanted.Kind == need.Header && wanted.Providers[0] == n.Target
		if !own && g.meets(e, wanted) && !slices.ContainsFunc(others, func(other *edge) bool { return g.meets(other, wanted) }) {
			use := Use{Need: wanted, By: n.Target, Label: e.label}
			if e.to != nil {
				use.Of = e.to.Target
			}
			uses = append(uses, use)
		}
	}
	return uses
}

// pathToDeviceCode returns the shortest path from n to a target with rdc or target regions, or nil.
func (g *graph) pathToDeviceCode(n *node) (path []*group.Target) {
	above := map[*node]*node{}
	for _, d := range g.below(func(from *node, e *edge) bool { above[e.to] = from; return true }, n) {
		if d.RDC || d.offloads() {
			for ; d != nil; d = above[d] {
				path = slices.Insert(path, 0, d.Target)
			}
			break
		}
	}
	return path
}
