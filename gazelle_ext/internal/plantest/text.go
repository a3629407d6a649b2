package plantest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/tree"
)

// Pieces of code, and a word for [Rules].
const (
	Main   = "int main() { return 0; }\n"
	Kernel = "__global__ void kernel() {}\n"
	Public = "visibility=['//visibility:public']"
)

// Rules returns a BUILD file. Each rule is a kind, a name, and then any of these words: a label for deps, a
// file for srcs (or hdrs, if it is a library's header), or KEY=VALUE. One that starts like a call or an
// assignment is Starlark already.
func Rules(rules ...string) (text string) {
	for _, r := range rules {
		words := strings.Fields(r)
		if strings.ContainsAny(words[0], "(=#") {
			text += r + "\n"
			continue
		}
		args, lists := []string{fmt.Sprintf("name = %q", words[1])}, map[string]string{}
		for _, word := range words[2:] {
			key := "srcs"
			switch {
			case strings.Contains(word, "="):
				args = append(args, word)
				continue
			case strings.ContainsAny(word[:1], ":/@"):
				key = "deps"
			case tree.KindOf(word) == tree.Header && strings.HasSuffix(words[0], "_library"):
				key = "hdrs"
			}
			lists[key] += fmt.Sprintf("%q, ", word)
		}
		for _, key := range slices.Sorted(maps.Keys(lists)) {
			args = append(args, key+" = ["+lists[key]+"]")
		}
		text += words[0] + "(" + strings.Join(args, ", ") + ")\n"
	}
	return text
}

// Include returns an #include line for each name, in quotes unless it has angle brackets.
func Include(names ...string) (text string) {
	for _, name := range names {
		if name[0] != '<' {
			name = `"` + name + `"`
		}
		text += "#include " + name + "\n"
	}
	return text
}

// IfDefined puts code under #ifdef.
func IfDefined(macro, code string) string { return "#ifdef " + macro + "\n" + code + "#endif\n" }

// Flags returns the words whose values are set, sorted, each after a space.
func Flags(set map[string]bool) (text string) {
	for _, word := range slices.Sorted(maps.Keys(set)) {
		if set[word] {
			text += " " + word
		}
	}
	return text
}

var causeNames = map[report.Cause]string{
	report.BadFile: "BadFile", report.Unreadable: "Unreadable", report.Directive: "Directive", report.Ambiguous: "Ambiguous",
	report.Unresolved: "Unresolved", report.LeftOut: "LeftOut", report.Withheld: "Withheld", report.Cycle: "Cycle",
	report.Language: "Language", report.RDC: "RDC", report.Merged: "Merged",
}

// Causes spells the causes of some warnings, each once, like "!Cycle" or "!Unresolved fatal".
func Causes(warnings []report.Warning) (causes []string) {
	for _, w := range warnings {
		causes = append(causes, "!"+causeNames[w.Cause]+Flags(map[string]bool{"fatal": w.Fatal}))
	}
	slices.Sort(causes)
	return slices.Compact(causes)
}
