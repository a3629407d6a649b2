package offload

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rules_offload/gazelle_ext/plan/report"
	"rules_offload/gazelle_ext/plan/tree"
	"rules_offload/gazelle_ext/rulescuda"
)

// fromRulesCUDA drafts each BUILD file that is updated and that uses rules_cuda.
func (l *offloadLang) fromRulesCUDA() (advice []report.Warning) {
	c := l.folders[""].config
	migration, err := rulescuda.Migrate(rulescuda.Workspace{
		Files: os.DirFS(c.RepoRoot), BuildFileNames: c.ValidBuildFileNames,
		Updated: func(name string) bool {
			d := l.folders[tree.Parent(name)]
			return d != nil && d.file != nil && filepath.Base(d.file.Path) == path.Base(name) && !d.Untouched && l.isUpdated(d.Path)
		},
	})
	if err != nil {
		l.failures = append(l.failures, fmt.Sprintf("-%s=%s: %v.", fromFlag, rulesCUDA, err))
		return nil
	}
	for name, text := range migration.Texts {
		l.draft(tree.Parent(name), text)
	}
	for _, text := range migration.Advice() {
		advice = append(advice, report.Warning{Text: text})
	}
	return advice
}

// listLostRDC names the rules that had rdc under rules_cuda, and for which the plan sees no need of it.
func (l *offloadLang) listLostRDC() []report.Warning {
	var labels []string
	for dir, edits := range l.plan.Packages {
		for _, e := range edits.Rules {
			if value, set := e.Set["rdc"]; set && value == nil && l.drafts[dir] != nil {
				labels = append(labels, e.Target.Label().String())
			}
		}
	}
	if slices.Sort(labels); labels == nil {
		return nil
	}
	return []report.Warning{{Text: "No call across files needs rdc in " + strings.Join(labels, ", ") + ", so it is taken out. To keep it, write: rdc = True,  # keep"}}
}
