package connect

import (
	"cmp"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// reportUnresolved warns of each include that the compiler follows and that nothing provides.
func (g *graph) reportUnresolved() {
	for _, n := range g.planned {
		if !n.Editable() {
			continue
		}
		mode := n.unresolvedMode()
		for _, inc := range n.needs.Unresolved {
			if mode == "ignore" || !g.Needs.Usage.Taken(inc) || g.mayFindAnything(n) || g.isLeftToUsers(n, inc) {
				continue
			}
			// Far from GPU code such a header is taken for the system's, as gazelle_cc takes it.
			if inc.Angled && n.IsPlain() && !g.Groups.BesideGPUCode(n.Target) && inc.Header() == "" && inc.MissingModule == "" && g.Reader.Namesake(inc) == nil &&
				g.Reader.Template(inc) == nil {
				continue
			}
			message, cure := g.Reader.Explain(inc)
			g.warnings = append(g.warnings, report.Warning{Cause: report.Unresolved, Folder: n.Package, Cure: cure, Text: message, Fatal: mode == "error"})
		}
	}
}

// isLeftToUsers reports whether a rule works though an include of one of its headers finds no library: when
// the header is included only under a macro that no build sets, or the program that includes it has the file.
func (g *graph) isLeftToUsers(n *node, inc *sources.Include) bool {
	if n.IsNew() || inc.From.Kind == tree.Source || g.Reader.Existing.Listings(inc.From.Path) == nil {
		return false
	}
	return g.Needs.Usage.Languages(inc.From) == nil && g.Classes.Of(inc.From).Includers != nil ||
		inc.Conditional && inc.File != nil && g.Reader.Existing.Listings(inc.File.Path) != nil
}

// reportDangling warns of each mention of a rule that goes, where Gazelle may not take it out.
func (g *graph) reportDangling() {
	for _, gone := range g.Groups.Removed {
		if !g.isRemoved(gone.Label) {
			continue
		}
		for _, n := range g.all() {
			named := !n.Editable() && n.anyRule(func(r *existing.Rule) bool { return slices.Contains(r.References, gone.Label) })
			if named || slices.ContainsFunc(g.edgesOf(n), func(e *edge) bool { return e.label == gone.Label && e.written != nil }) {
				g.warnings = append(g.warnings, report.New(report.Removed, gone.Label.Pkg, "%s goes with its files, but %s names it. Change that by hand.", gone.Label, n.Label()))
			}
		}
	}
}

// vendor returns the one vendor whose GPUs n needs, by its language or by the headers of its plain sources, or else CC.
func (n *node) vendor() scan.Language {
	switch {
	case len(n.Languages) != 1 || n.Language() > scan.HIP || n.Language() == scan.CC && n.Backends != 0:
		return scan.CC
	case n.Language() == scan.CC:
		for _, s := range n.needs.Scans {
			if s.Vendor() != scan.CC {
				return s.Vendor()
			}
		}
	}
	return n.Language()
}

// reportMixedVendors warns when new code of one vendor comes to depend on the other's. Where only one
// vendor's GPUs are configured, "bazel build //..." would skip it without a word.
func (g *graph) reportMixedVendors() {
	for _, n := range g.planned {
		for _, e := range n.edges {
			own, to := n.vendor(), e.to
			if e.written != nil || to == nil || e.platforms != nil || own == scan.CC {
				continue
			}
			name := strings.ToUpper(own.String())
			if other := to.vendor(); other != scan.CC && other != own {
				g.warn(n, report.Language, to.Label().String(), "%s is %s code and needs %s, which is %s code, so it builds only for GPUs of both vendors. "+
					"An offload_language directive can give them one language.", n.Label(), name, to.Label(), strings.ToUpper(other.String()))
			} else if to.Portable && to.Backends.IsChoice() && n.Language() == scan.CC {
				g.warn(n, report.Language, to.Label().String(), "%s includes %s's headers under every back end, so Bazel skips it under the others of %s. "+
					"An offload_backends directive lets it follow them too.", n.Label(), name, to.Label())
			}
		}
	}
}

func (n *node) unresolvedMode() string {
	if n.IsPlain() {
		return cmp.Or(n.Folder.Settings.Plain.Unresolved, n.Folder.Settings.Unresolved)
	}
	return n.Folder.Settings.Unresolved
}

// mayFindAnything reports whether n or a target below it has options or headers that are not known.
func (g *graph) mayFindAnything(n *node) bool {
	return g.inDoubt(n) || slices.ContainsFunc(g.below(anyEdge, n)[1:], func(d *node) bool { return !d.IsNew() && (d.Rule.Opaque || g.givesUnknown(d)) })
}
