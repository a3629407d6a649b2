package offload

import (
	"slices"

	"rules_offload/gazelle_ext/plan/report"
)

const (
	// fromFlag names a build to move in: a compilation database, a build folder, or rulesCUDA.
	fromFlag  = "offload_from"
	rulesCUDA = "rules_cuda"
)

// moveIn drafts the BUILD files that the -offload_from flags ask for, and returns what the user should know.
func (l *offloadLang) moveIn() (warnings []report.Warning) {
	switch from := l.options.from; {
	case from == nil:
	case !l.options.indexes:
		l.failures = append(l.failures, "-"+fromFlag+" needs Gazelle's index. Take out -index=none.")
	case slices.Equal(from, []string{rulesCUDA}):
		return l.fromRulesCUDA()
	case slices.Contains(from, rulesCUDA):
		l.failures = append(l.failures, "-"+fromFlag+"="+rulesCUDA+" cannot be given with another -"+fromFlag+".")
	default:
		return l.fromBuilds(from)
	}
	return nil
}
