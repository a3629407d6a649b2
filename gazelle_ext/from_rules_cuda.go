package offload

import "rules_offload/gazelle_ext/plan/report"

// fromRulesCUDA drafts each BUILD file that is updated and that uses rules_cuda.
func (l *offloadLang) fromRulesCUDA() []report.Warning {
	l.failures = append(l.failures, "-"+fromFlag+"="+rulesCUDA+" is not supported.")
	return nil
}
