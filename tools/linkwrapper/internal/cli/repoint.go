package cli

import (
	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/linking/pack"
)

const repointUsage = `--symbol NAME -o OUT.o IN.o

IN.o was compiled around a placeholder. OUT.o registers the fatbin that "embed --symbol NAME" defines.`

func runRepoint(j *job.Job, words []string) error {
	var symbol, output string
	var objects []string
	set := options(j, &objects)
	set.Required("--symbol", &symbol)
	set.Required("-o --output", &output)
	if err := set.Parse(words); err != nil {
		return err
	}
	if len(objects) != 1 {
		return args.Usagef("expected one object, but %d are given", len(objects))
	}
	return pack.Repoint(j, objects[0], symbol, output)
}
