package cli

import (
	"fmt"
	"regexp"
	"slices"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/formats/input"
	"rules_offload/tools/linkwrapper/internal/linking/link"
)

const ptxasUsage = `--ptxas PATH --source SOURCE [--undefined-out NOTE] -- ARGUMENT...

  --undefined-out NOTE  do not fail on an undefined symbol: leave the cubin empty, and the error to the verb undefined`

func runPtxas(j *job.Job, words []string) error {
	var program, source, note, cubin string
	var arguments []string
	set := options(j, &arguments)
	set.Required("--ptxas", &program)
	set.Required("--source", &source)
	set.String("--undefined-out", &note)
	if err := set.Parse(words); err != nil {
		return err
	}
	if i := slices.Index(arguments, "-o"); i >= 0 && i+1 < len(arguments) {
		cubin = arguments[i+1]
	} else if note != "" {
		return args.Usagef("--undefined-out needs -o among the arguments of ptxas")
	}
	return noteUndefined(j, assemble(j, program, arguments, input.Origin{Label: j.Label, Source: source}), note, cubin)
}

func assemble(j *job.Job, program string, arguments []string, origin input.Origin) error {
	messages, err := j.Run(j.Command(program, arguments...))
	if err == nil {
		fmt.Fprint(j.Stderr, messages)
		return nil
	}
	if match := regexp.MustCompile(`Unresolved extern \w+ '([^']+)'`).FindStringSubmatch(messages); match != nil {
		return &link.Unfinished{Origin: origin, Symbols: match[1:]}
	}
	if problem := link.UnknownArch(program, messages); problem != "" {
		return fmt.Errorf("%s: %s", origin, problem)
	}
	return job.Failure(fmt.Errorf("%s: %w", origin, err), messages)
}
