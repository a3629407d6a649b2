// Package connect is the stage of the plan that decides the dependencies, rdc, device links and data of
// each target. A new target gets what its code needs. A rule that exists is taken to work: it gains
// what it provably lacks, and loses only what provably nothing uses.
package connect

import (
	"github.com/bazelbuild/bazel-gazelle/label"

	"rules_offload/gazelle_ext/plan/classify"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/need"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
)

// Input is what the earlier stages have found.
type Input struct {
	Reader  *sources.Reader
	Scope   tree.Scope
	Classes *classify.Classes
	Groups  *group.Groups
	Needs   *need.All
	// Hints is what Groups was made with.
	Hints group.Hints
	// Updated reports whether this run writes the BUILD file of a package.
	Updated func(pkg string) bool
	// Explains asks for [Result.Reasons], which keeps all that the stage has built in memory.
	Explains bool
}

// Links is what was decided of one target.
type Links struct {
	// Add and Drop change its dependencies.
	Add  []Dep
	Drop []existing.Dep
	// Includes lists the folders to add to its includes, relative to the root.
	Includes []string
	// DataTargets and DataFiles are what it opens at run time.
	DataTargets []*group.Target
	DataFiles   []*tree.File

	RDC, AlwaysLink, TestOnly bool
	// DeviceLink is set for a program that must do one, and Threads for code that needs -fopenmp.
	DeviceLink, Threads bool
	// DeviceLambda is set for CUDA code with a __device__ lambda, which nvcc takes only on request.
	DeviceLambda bool
}

// Dep is a dependency to add.
type Dep struct {
	// Label is unset when Proto is the path of a .proto file whose library has no rule yet.
	Label label.Label
	Proto string
	// Private is set when it belongs in implementation_deps.
	Private bool
	// Platforms lists the conditions under which it is needed, if not under all.
	Platforms []string
	// Among lists all the conditions that the select() must have, since one of them is its default.
	Among []string
}

// Result is the outcome of [Connect]. Only one of its first three fields is set.
type Result struct {
	// Unsure is set when a decision depends on code outside the scope.
	Unsure bool
	// Regroup holds the hints with which to group the files again, to end a cycle or to leave a source out.
	Regroup *group.Hints
	// Links has an entry for each target of the scope.
	Links    map[*group.Target]*Links
	Warnings []report.Warning
	// Reasons tells why a target of the scope has its links.
	Reasons func(*group.Target) Reasons
}

// Connect decides the links of the targets of a scope.
func Connect(in Input) Result {
	g := newGraph(in)
	g.meetNeeds()
	g.addTestMains()
	hints := g.omitUnbuildable()
	if hints == nil {
		hints = g.untangle()
	}
	if hints == nil {
		g.keepOperators()
		g.prune()
		g.decideRDC()
		g.findDeviceLinks()
		g.findOptions()
		g.addData()
		g.reportUnresolved()
		g.reportDangling()
		g.reportMixedVendors()
	}
	if g.unsure || hints != nil {
		return Result{Unsure: g.unsure, Regroup: hints}
	}
	links := make(map[*group.Target]*Links, len(g.planned))
	for _, n := range g.planned {
		links[n.Target] = g.finish(n)
	}
	return Result{Links: links, Warnings: g.warnings, Reasons: g.reasons()}
}

// finish returns n's links, with the changes to its edges.
func (g *graph) finish(n *node) *Links {
	links, among := n.Links, n.Backends.Conditions(n.Backends, g.Reader.Existing.RulesRepo)
	for _, e := range n.edges {
		if e.written == nil {
			dep := Dep{Label: e.label, Proto: e.proto, Private: e.private}
			if e.platforms != nil && len(e.platforms) != len(among) {
				dep.Platforms, dep.Among = e.platforms, among
			}
			links.Add = append(links.Add, dep)
		}
	}
	return &links
}

func (g *graph) warn(n *node, cause report.Cause, cure, format string, args ...any) {
	w := report.New(cause, n.Package, format, args...)
	w.Cure = cure
	g.warnings = append(g.warnings, w)
}
