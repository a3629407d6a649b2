package connect

import (
	"slices"

	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/scan"
)

// findOptions finds the options that new code asks for. A rule that exists may get them from the command line.
func (g *graph) findOptions() {
	offloads := g.reaches((*node).offloads)
	var u users
	servesGPUCode := func(n *node) bool {
		if u == nil {
			u = g.users()
		}
		return slices.ContainsFunc(u.above(n), func(user *node) bool { return user.Language() != scan.CC })
	}
	for _, n := range g.planned {
		n.DeviceLambda = slices.ContainsFunc(n.needs.Scans, func(s *sources.Scan) bool {
			return s.DeviceLambda && s.Language == scan.CUDA && (n.IsNew() || n.Rule.Plain || n.gainsBackends() || g.Reader.Existing.Listings(s.File.Path) == nil)
		})
		if !n.IsNew() || n.Form > existing.Test || n.Language() > scan.HIP || offloads(n) {
			continue
		}
		// In a tree with no GPU code, options are left to the user, as gazelle_cc leaves them.
		n.Threads = slices.ContainsFunc(n.needs.Scans, g.usesThreads) &&
			(g.Reader.Tree.HasGPUSources() || g.Groups.BesideGPUCode(n.Target) || servesGPUCode(n))
	}
}

// usesThreads reports whether a source has a pragma or a call of OpenMP, or would have a pragma if OpenMP were on.
func (g *graph) usesThreads(s *sources.Scan) bool {
	return s.Threads || s.CallsOpenMP() || s.Asks[scan.OpenMP] && g.Reader.Scan(s.File, scan.OpenMP, nil).Threads
}

// offloads reports whether n compiles OpenMP's target regions.
func (n *node) offloads() bool { return slices.Contains(n.Languages, scan.OpenMP) && n.Compiles() }
