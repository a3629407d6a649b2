package connect

import (
	"maps"
	"slices"

	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
)

// omitUnbuildable returns hints that leave out each file that has no rule, lies among rules, and could
// not be built. Someone may have left it out on purpose, and a rule would make "bazel build //..." fail.
// A source that is plainly for another build is left out wherever it lies.
func (g *graph) omitUnbuildable() *group.Hints {
	omit := map[*tree.File]report.Warning{}
	isOrphan := func(f *tree.File) bool {
		return g.Reader.Existing.Listings(f.Path) == nil && g.Reader.Existing.Enclosing(f.Folder.Path).HasCode
	}
	leaveOut := func(n *node, f *tree.File, includes []*sources.Include) {
		if why, cure := g.whyUnbuildable(n, includes); why != "" && n.unresolvedMode() != "ignore" {
			omit[f] = report.Warning{Cause: report.LeftOut, Folder: f.Folder.Path, Cure: cure, Text: f.Path + " gets no rule, because " + why, Fatal: n.unresolvedMode() == "error"}
		}
	}
	for _, n := range g.planned {
		for _, s := range n.needs.Scans {
			if isOrphan(s.File) {
				leaveOut(n, s.File, s.Taken)
			}
			if g.Reader.Existing.Listings(s.File.Path) == nil {
				if why, cure := g.whyForAnotherBuild(n, s, isOrphan(s.File)); why != "" {
					omit[s.File] = report.Warning{Cause: report.LeftOut, Folder: s.File.Folder.Path, Cure: cure, Text: s.File.Path + " gets no rule, because " + why}
				}
			}
		}
	}
	// A header goes only when no file that has a rule includes it.
	staysIn := func(f *tree.File) bool { return g.Groups.Owners(f) != nil && omit[f].Text == "" }
	for _, n := range g.planned {
		for _, m := range n.Members {
			if m.Kind == tree.Header && isOrphan(m.File) && !slices.ContainsFunc(g.Classes.Of(m.File).Includers, staysIn) {
				leaveOut(n, m.File, slices.DeleteFunc(slices.Clone(g.Reader.Includes(m.File)), func(inc *sources.Include) bool { return !g.Needs.Usage.Taken(inc) }))
			}
		}
	}
	if len(omit) == 0 {
		return nil
	}
	maps.Copy(omit, g.Hints.Omit)
	return &group.Hints{Omit: omit}
}

func (g *graph) whyUnbuildable(n *node, includes []*sources.Include) (why, cure string) {
	for _, inc := range includes {
		if why := n.refused[inc]; why != "" {
			return "it " + why, why
		}
		if isForAnotherProcessor(inc) {
			return explainProcessor(inc)
		}
		// A rule that exists can be taken to have what its own files include.
		vouched := g.Reader.Existing.Listings(inc.From.Path) != nil || slices.ContainsFunc(n.needs.Unresolved, func(other *sources.Include) bool {
			return other.Path == inc.Path && g.Reader.Existing.Listings(other.From.Path) != nil
		})
		// What a program has in its srcs does not come along with a source that is borrowed from it.
		if _, own := n.Member(inc.From); own && n.IsNew() && inc.File != nil {
			vouched = false
		}
		if (inc.IsUnresolved() || slices.Contains(n.needs.Unresolved, inc)) && !(vouched && g.mayFindAnything(n)) {
			why, cure = g.Reader.Explain(inc)
			if g.Reader.Template(inc) != nil {
				return why, cure
			}
			return "at " + why, cure
		}
	}
	if n.lacksMain && n.IsNew() {
		return "it is a test with no main. Put one in a library of its package.", "main"
	}
	return "", ""
}
