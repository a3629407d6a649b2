package cli

import (
	"fmt"
	"regexp"

	"rules_offload/tools/linkwrapper/internal/input"
	"rules_offload/tools/linkwrapper/internal/job"
	"rules_offload/tools/linkwrapper/internal/link"
	"rules_offload/tools/linkwrapper/internal/symbol"
)

const ptxasUsage = `--ptxas PATH --source SOURCE -- ARGUMENT...`

func runPtxas(j *job.Job, words []string) error {
	var program, source string
	var arguments []string
	set := options(j, &arguments)
	set.Required("--ptxas", &program)
	set.Required("--source", &source)
	if err := set.Parse(words); err != nil {
		return err
	}
	messages, err := j.Run(j.Command(program, arguments...))
	if err == nil {
		fmt.Fprint(j.Stderr, messages)
		return nil
	}
	origin := input.Origin{Label: j.Label, Source: source}
	if match := regexp.MustCompile(`Unresolved extern \w+ '([^']+)'`).FindStringSubmatch(messages); match != nil {
		return fmt.Errorf("undefined device symbol %s\n  needed by   %s\n  %s", symbol.Demangle(match[1]), origin, link.NeedsRDC(j.Label, match[1]))
	}
	if problem := link.UnknownTarget(program, messages); problem != "" {
		return fmt.Errorf("%s: %s", origin, problem)
	}
	return job.Failure(fmt.Errorf("%s: %w", origin, err), messages)
}
