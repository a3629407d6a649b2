package connect

import (
	"regexp"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/need"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// rdcSolver finds the targets that need relocatable device code: both sides of each use of device code
// across files, and those that launch kernels from the device.
type rdcSolver struct {
	*graph
	// needed holds the nodes that are known to need it, and queue those whose calls are yet to be followed.
	needed map[*node]bool
	queue  []*node
	// unlinkable holds the nodes below a program that does no device link and cannot be made to.
	unlinkable map[*node]bool
	// hinting remembers which files match rdcHint.
	hinting map[*tree.File]bool
}

func (g *graph) decideRDC() {
	s := &rdcSolver{graph: g, needed: map[*node]bool{}, hinting: map[*tree.File]bool{}}
	var nodes []*node
	for _, t := range g.Needs.Targets {
		n := g.node(t)
		nodes = append(nodes, n)
		if mode := n.rdcMode(); mode != "auto" {
			n.RDC = mode == "on" && n.needs.Scans != nil && n.Language().HasQualifiers() || mode == "fixed" && n.RDC
			if n.RDC {
				s.need(n, RDCReason{Why: whyDirected[mode]})
			}
		}
	}
	for _, n := range nodes {
		if slices.ContainsFunc(n.needs.Scans, func(s *sources.Scan) bool {
			// clang takes an inline variable without it, so a rule that has one may be working.
			return s.Language == scan.CUDA && (s.DeviceRuntime || s.DeviceLibrary() != "" || s.InlineVariable && (n.IsNew() || n.RDC))
		}) && s.canHave(n) {
			s.need(n, RDCReason{OwnCode: true})
		}
		for _, call := range n.needs.DeviceCalls {
			if call.Always() {
				s.follow(n, call)
			} else if n.Folder == nil && !n.RDC && call.To != nil && call.To.Folder != nil {
				g.all() // a caller that is out of sight may give it rdc
			}
		}
	}
	s.drain()
	s.keepOrRemove()
}

// rdcMode returns "auto", "on" or "off" as in the directive, or "fixed" when n's rule stays as it is.
func (n *node) rdcMode() string {
	switch {
	case !n.CanEdit("rdc") || n.anyRule(func(r *existing.Rule) bool { return r.FixedRDC }):
		return "fixed"
	case n.Folder.Settings.RDC == "on" || n.Folder.Settings.RDC == "off":
		return n.Folder.Settings.RDC
	}
	return "auto"
}

func (s *rdcSolver) need(n *node, why RDCReason) {
	if !s.needed[n] {
		s.needed[n], n.RDC, s.queue = true, true, append(s.queue, n)
	}
	s.noteRDC(n, why)
}

// drain follows the calls that RDC keeps: those of every device function that another file could call.
func (s *rdcSolver) drain() {
	for ; len(s.queue) > 0; s.queue = s.queue[1:] {
		for _, call := range s.queue[0].needs.DeviceCalls {
			s.follow(s.queue[0], call)
		}
	}
}

// canHave reports whether n has rdc, or would still build if it were given it.
func (s *rdcSolver) canHave(n *node) bool {
	switch {
	case n.RDC:
		return true
	case n.Folder == nil && n.Rule.Editable:
		s.all()
		return false
	case n.rdcMode() != "auto" || !n.Language().HasQualifiers():
		return false
	}
	return n.IsNew() || !s.isUnlinkable(n)
}

func (s *rdcSolver) isUnlinkable(n *node) bool {
	if s.unlinkable == nil {
		s.unlinkable = map[*node]bool{}
		linked := s.reaches((*node).linksDeviceCode)
		stuck := slices.DeleteFunc(slices.Clone(s.all()), func(user *node) bool {
			if user.IsNew() || user.Form == existing.Files || linked(user) {
				return true
			}
			return user.Rule.Understood && (!user.Form.IsProgram() || !user.Rule.Plain || user.canTakeDeviceLink())
		})
		for _, d := range s.below(anyEdge, stuck...) {
			s.unlinkable[d] = true
		}
	}
	return s.unlinkable[n]
}

func (s *rdcSolver) follow(n *node, call need.DeviceCall) {
	sides := []*node{n}
	if call.To != nil {
		sides = append(sides, s.node(call.To))
	} else if !n.IsNew() && !n.RDC && !s.reaches((*node).hasUnseenRDC)(n) {
		return // the rule works, so a header or a macro that the scan missed defines it
	}
	// A rule that works is left so unless the change can be made whole.
	isNew := slices.ContainsFunc(sides, (*node).IsNew)
	possible := !slices.ContainsFunc(sides, func(side *node) bool { return !s.canHave(side) })
	for _, side := range sides {
		switch {
		case s.canHave(side) && (possible || isNew || side.RDC):
			s.need(side, RDCReason{Call: call, Caller: n.Target})
		case !s.canHave(side) && !call.Conditional && !call.Implicit && side.Form != existing.Image && slices.ContainsFunc(sides, (*node).Editable) && side.rdcMode() != "off":
			why := "Gazelle may not change that rule"
			if s.unlinkable[side] {
				why = "Gazelle cannot add the device link that its users would then need"
			}
			s.warn(side, report.RDC, side.Label().String(), "%s needs to be GPU code with rdc = True, because %s uses %s of another file on the device. %s.",
				side.Label(), call.From.Path, call.Need, why)
		}
	}
}

// hasUnseenRDC reports whether n may hold relocatable code that was not scanned.
func (n *node) hasUnseenRDC() bool {
	return n.RDC && (n.needs.Partial || n.needs.Scans == nil) || n.needs.Partial && n.Language().HasQualifiers()
}

// keepOrRemove takes rdc from the rules that provably do not need it.
func (s *rdcSolver) keepOrRemove() {
	idle := slices.DeleteFunc(slices.Clone(s.planned), func(n *node) bool { return !n.RDC || s.needed[n] || n.rdcMode() != "auto" })
	if len(idle) == 0 {
		return
	}
	u := s.users()
	damaged := slices.ContainsFunc(s.Classes.Code, func(f *tree.File) bool { return s.Reader.Err(f) != nil && f.Kind != tree.Assembly })
	unseen := slices.DeleteFunc(slices.Clone(s.all()), func(n *node) bool {
		foreign := n.Form != existing.Files && !n.IsNew() && !n.Rule.Understood && n.Rule.Kind != "device_link" && n.Rule.Kind != "offload_shared_library"
		// A static vendor library may call back into device code, as cuFFT does.
		static := slices.ContainsFunc(s.edgesOf(n), func(e *edge) bool { return s.vendorName(e.label) != "" && strings.HasSuffix(e.label.Name, "_static") })
		return !n.hasUnseenRDC() && !static && !(n.RDC && s.hintsAtRDC(n)) && !foreign && !(n.Language().HasQualifiers() && (n.Folder == nil || s.inDoubt(n) || n.needs.Unresolved != nil))
	})
	exposed := s.below(anyEdge, u.above(unseen...)...)
	for caller := range s.needed {
		for _, call := range caller.needs.DeviceCalls {
			for _, t := range call.Definers {
				exposed = append(exposed, s.node(t))
			}
		}
	}
	for _, n := range idle {
		switch {
		case damaged:
			s.need(n, RDCReason{Why: "it has it, and no rule loses it while a file of the tree cannot be scanned"})
		case slices.Contains(exposed, n):
			s.need(n, RDCReason{Why: "it has it, and is linked with code that may call it in a way that no scan shows"})
		case s.mayServeOthers(n, u):
			s.need(n, RDCReason{Why: "it has it, and nothing in the tree uses its symbols, so it may be there for other code"})
		}
	}
	s.drain()
	for _, n := range idle {
		n.RDC = s.needed[n]
	}
}

// rdcHint matches the code that may need RDC with no call by name across files: code that asks whether it
// is on, device functions that are reached through pointers, ones that others replace, and the
// algorithms of CUB and Thrust, which launch kernels when a kernel calls them.
var rdcHint = regexp.MustCompile(`cub::Device|thrust::device\b|__(CUDACC|CLANG)_RDC__|\(\(weak\)\)|MemcpyFromSymbol|GetSymbolAddress|__device__[^;{}]*(virtual|operator\s+(new|delete))|virtual[^;{}]*__device__`)

// hintsAtRDC reports whether n's sources, or the files that they include, have such code.
func (s *rdcSolver) hintsAtRDC(n *node) bool {
	hints := func(f *tree.File) bool {
		found, known := s.hinting[f]
		if !known && f != nil {
			text, _ := s.Reader.ReadFile(f) // a file that cannot be read makes its target partial
			found = rdcHint.Match(text)
			s.hinting[f] = found
		}
		return found
	}
	return slices.ContainsFunc(n.needs.Scans, func(unit *sources.Scan) bool {
		return hints(unit.File) || slices.ContainsFunc(unit.Taken, func(inc *sources.Include) bool { return hints(inc.File) })
	})
}

// mayServeOthers reports whether a library's rdc may do something that no call in the tree shows: serve
// another repository, or have the device link take in a source that no symbol leads to.
func (s *rdcSolver) mayServeOthers(n *node, u users) bool {
	if n.Form != existing.Library {
		return false
	}
	if u[n] == nil {
		return slices.ContainsFunc(n.needs.Scans, func(unit *sources.Scan) bool {
			return slices.ContainsFunc(unit.Defines, func(symbol scan.Symbol) bool { return symbol.Device && symbol.Header != nil })
		})
	}
	used := slices.ContainsFunc(u.above(n), func(user *node) bool {
		return slices.ContainsFunc(user.needs.List, func(wanted need.Need) bool {
			return wanted.Kind == need.Symbol && slices.Contains(wanted.Providers, n.Target)
		})
	})
	return !used && !n.anyRule(func(r *existing.Rule) bool { return r.AlwaysLink })
}

func (n *node) linksDeviceCode() bool {
	return n.anyRule(func(r *existing.Rule) bool { return r.LinksDeviceCode })
}

// canTakeDeviceLink reports whether a C++ program's rule can become one that does a device link.
func (n *node) canTakeDeviceLink() bool {
	return (n.Editable() || n.Folder != nil && n.Rule.OnlyLinks) && !n.anyRule(func(r *existing.Rule) bool { return r.FixedKind || r.Has("linkshared") })
}

// findDeviceLinks finds the C++ programs that reach RDC or OpenMP target regions and no device link of the user's.
func (g *graph) findDeviceLinks() {
	linked, relocatable := g.reaches((*node).linksDeviceCode), g.reaches(func(n *node) bool { return n.RDC })
	offloads := g.reaches((*node).offloads)
	for _, n := range g.planned {
		if n.Form.IsProgram() && n.IsPlain() && n.canTakeDeviceLink() {
			n.DeviceLink = (relocatable(n) || offloads(n)) && !linked(n)
		}
	}
}
