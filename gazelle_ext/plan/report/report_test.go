package report_test

import (
	"fmt"
	"strings"
	"testing"

	"rules_offload/gazelle_ext/plan/report"
)

func TestWarningsAreGroupedByCauseAndCure(t *testing.T) {
	cycle := func(cure, text string) report.Warning {
		return report.Warning{Cause: report.Cycle, Cure: cure, Text: text}
	}
	rdc := report.Warning{Cause: report.RDC, Cure: "x", Text: "r"}
	for _, c := range []struct {
		warnings     []report.Warning
		summary, all string
	}{
		{nil, "", ""},
		{[]report.Warning{cycle("", "a"), cycle("", "a"), cycle("", "b")}, "a|b", "a|b"},
		{[]report.Warning{cycle("x", "a"), rdc, cycle("y", "b")}, "a|b|r", "a|r|b"},
		{[]report.Warning{cycle("x", "a"), cycle("y", "b"), cycle("y", "c")}, "b (the same for 1 more)|a", "a|b|c"},
		{[]report.Warning{cycle("x", "a\n\tfix"), cycle("x", "b")}, "a (the same for 1 more)\n\tfix", "a\n\tfix|b"},
	} {
		summary, all := strings.Join(report.Summarize(c.warnings, "-all"), "|"), strings.Join(report.All(c.warnings), "|")
		if summary != c.summary || all != c.all {
			t.Errorf("got %q and %q, want %q and %q", summary, all, c.summary, c.all)
		}
	}
}

func TestSummaryFitsAScreenAndCountsTheRest(t *testing.T) {
	const each = 300
	causes := []report.Cause{report.Unresolved, report.Cycle, report.RDC}
	for lines := 1; lines <= 5; lines++ {
		var warnings []report.Warning
		for _, cause := range causes {
			for i := range each {
				warnings = append(warnings, report.New(cause, "", "<%s> %d%s", cause, i, strings.Repeat("\n\tmore", lines-1)))
			}
		}
		text := strings.Join(report.Summarize(warnings, "-all"), "\n")
		if n := 1 + strings.Count(text, "\n"); n > report.ScreenLines || n <= report.ScreenLines-lines {
			t.Errorf("warnings of %d lines take %d, want a full screen", lines, n)
		}
		for _, cause := range causes {
			shown := strings.Count(text, "<"+string(cause)+">")
			if rest := fmt.Sprintf("\n%d more warnings of %s. -all prints them.", each-shown, cause); shown < 2 || !strings.Contains(text, rest) {
				t.Errorf("want several of %s and %q in:\n%s", cause, rest, text)
			}
		}
	}
}

func TestList(t *testing.T) {
	for names, want := range map[string]string{"": "", "a": "a", "a b": "a and b", "a b c d": "a, b, c and d", "a b c d e": "a, b, c and 2 more"} {
		if got := report.List(strings.Fields(names)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
