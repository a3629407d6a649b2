package connect

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/libs"
	"rules_offload/gazelle_ext/plan/existing"
	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/sources"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/scan"
)

// These match the compiler's headers and macros for other processors than a plain x86-64.
var (
	processorHeader = regexp.MustCompile(`^(arm(64)?_\w+|altivec|riscv_\w+|wasm_\w+|msa|la?sxintrin|vecintrin|s390intrin|hexagon_\w+|hvx_\w+)\.h$`)
	processorMacro  = regexp.MustCompile(`(?i)^_+(aarch64|arm|thumb|riscv|p(ower)?pc|power\d|altivec|vsx|s390|vec_|vxe|mips|wasm|emscripten|loongarch|hexagon|sparc|i386|x86|amd64|avx|m_|arch_)`)
)

// whyForAnotherBuild tells why a source with no rule is not meant for this build, or returns "". One such
// source would break a library for all its users. amongRules is set when someone may have left it out on purpose.
func (g *graph) whyForAnotherBuild(n *node, s *sources.Scan, amongRules bool) (why, cure string) {
	if i := slices.IndexFunc(s.Taken, isForAnotherProcessor); i >= 0 && g.alwaysIncludes(s.File, s.Taken[i], map[*tree.File]bool{}) {
		return explainProcessor(s.Taken[i])
	}
	if s.Stops == nil {
		return "", ""
	}
	planned := &existing.Rule{}
	for _, d := range g.below(anyEdge, n)[1:] {
		if !d.IsNew() {
			planned.Deps = append(planned.Deps, existing.Dep{Label: d.Label()})
		}
	}
	if n.IsNew() { // its new dependencies may give it macros
		s = g.Reader.Scan(s.File, s.Language, planned)
	}
	for _, stop := range s.Stops {
		f := sources.FileOf(stop.File)
		branches := g.Reader.Branches(f)
		branch := branches[max(0, slices.IndexFunc(branches, func(b scan.Branch) bool { return b.Line == stop.Line }))]
		where := "it reaches an #error"
		if f != s.File {
			where += " in " + f.Path
		}
		switch {
		case isAboutPlatform(branch) && (f == s.File || branch.Tests != nil):
			return where + " on this platform.", "#error"
		// An #error in a header may hang on what a header from outside the tree defines.
		case f == s.File && (amongRules || planned.Deps != nil || (n.Form == existing.Library || g.Groups.BesideGPUCode(n.Target)) && isAboutOwnMacros(branch, s)):
			macros := slices.Compact(slices.Sorted(slices.Values(branch.Tests)))
			return fmt.Sprintf("%s that hangs on %s. An offload_define directive may end that.", where, report.List(macros)), strings.Join(macros, " ")
		}
	}
	return "", ""
}

func isForAnotherProcessor(inc *sources.Include) bool {
	return inc.File == nil && processorHeader.MatchString(inc.Path)
}

func explainProcessor(inc *sources.Include) (why, cure string) {
	return fmt.Sprintf("at %s it includes %s, which only some processors have.", inc.Place(), inc), inc.Path
}

// alwaysIncludes reports whether f leads to a header of the same name as wanted's under no condition.
func (g *graph) alwaysIncludes(f *tree.File, wanted *sources.Include, seen map[*tree.File]bool) bool {
	seen[f] = true
	return slices.ContainsFunc(g.Reader.Includes(f), func(inc *sources.Include) bool {
		return !inc.Conditional && (inc.Path == wanted.Path || inc.File != nil && !seen[inc.File] && g.alwaysIncludes(inc.File, wanted, seen))
	})
}

// isAboutPlatform reports whether nothing but the processor and the system lead to a branch.
func isAboutPlatform(b scan.Branch) bool {
	return !slices.ContainsFunc(b.Tests, func(macro string) bool { return !processorMacro.MatchString(macro) && !scan.IsNeverSet(macro) })
}

// isAboutOwnMacros reports whether a branch only asks if macros are set that neither the compiler nor a
// header out of sight is likely to set.
func isAboutOwnMacros(b scan.Branch, s *sources.Scan) bool {
	return !b.Compares && !s.Partial &&
		!slices.ContainsFunc(b.Tests, func(macro string) bool {
			return macro[0] == '_' && !processorMacro.MatchString(macro) && !scan.IsNeverSet(macro)
		}) &&
		!slices.ContainsFunc(s.Taken, func(inc *sources.Include) bool { return inc.File == nil && !libs.IsSystem(inc.Path) })
}
