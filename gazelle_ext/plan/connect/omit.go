package connect

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/group"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
)

// omitUnbuildable returns hints that leave out each file that has no rule, lies among rules, and could
// not be built. Someone may have left it out on purpose, and a rule would make "bazel build //..." fail.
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
			if s.Stops && g.Reader.Existing.Listings(s.File.Path) == nil &&
				(isOrphan(s.File) || slices.ContainsFunc(g.below(anyEdge, n), func(d *node) bool { return !d.IsNew() })) && g.stopsWithDefines(n, s) {
				omit[s.File] = report.New(report.LeftOut, s.File.Folder.Path, "%s gets no rule, because it reaches an #error. An offload_define directive may end that.", s.File.Path)
			}
			if isOrphan(s.File) {
				leaveOut(n, s.File, s.Taken)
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

// stopsWithDefines reports whether a source reaches an #error with the macros that its new dependencies give it too.
func (g *graph) stopsWithDefines(n *node, s *sources.Scan) bool {
	planned := &existing.Rule{}
	for _, d := range g.below(anyEdge, n)[1:] {
		if !d.IsNew() {
			planned.Deps = append(planned.Deps, existing.Dep{Label: d.Label()})
		}
	}
	// An #error in a header may hang on what a header from outside the tree defines.
	text, _ := g.Reader.ReadFile(s.File) // it has been scanned
	return errorDirective.Match(text) && (!n.IsNew() || g.Reader.Scan(s.File, s.Language, planned).Stops)
}

var errorDirective = regexp.MustCompile(`#[ \t]*error\b`)

// otherProcessor matches the compiler's headers for other processors than x86.
var otherProcessor = regexp.MustCompile(`^(arm_\w+|altivec|riscv_\w+|wasm_\w+|msa)\.h$`)

func (g *graph) whyUnbuildable(n *node, includes []*sources.Include) (why, cure string) {
	for _, inc := range includes {
		if why := n.refused[inc]; why != "" {
			return "it " + why, why
		}
		if otherProcessor.MatchString(inc.Path) && inc.File == nil {
			return fmt.Sprintf("at %s it includes %s, which only some processors have.", inc.Place(), inc), inc.Path
		}
		// A rule that exists can be taken to have what its own files include.
		vouched := g.Reader.Existing.Listings(inc.From.Path) != nil || slices.ContainsFunc(n.needs.Unresolved, func(other *sources.Include) bool {
			return other.Path == inc.Path && g.Reader.Existing.Listings(other.From.Path) != nil
		})
		if (inc.IsUnresolved() || slices.Contains(n.needs.Unresolved, inc)) && !(vouched && g.mayFindAnything(n)) {
			why, cure = g.Reader.Explain(inc)
			return "at " + why, cure
		}
	}
	if n.lacksMain && n.IsNew() {
		return "it is a test with no main. Put one in a library of its package.", "main"
	}
	return "", ""
}
