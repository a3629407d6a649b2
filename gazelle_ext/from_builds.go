package offload

import "rules_offload/gazelle_ext/plan/report"

// fromBuilds drafts the BUILD files that some compilation databases or build folders describe.
func (l *offloadLang) fromBuilds([]string) []report.Warning {
	l.failures = append(l.failures, "-"+fromFlag+" is not supported.")
	return nil
}
