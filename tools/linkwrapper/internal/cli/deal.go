package cli

import (
	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/compiling/sourcefolder"
)

const dealUsage = `--folder FOLDER [--source SUFFIX]... [--header SUFFIX]... OUT...

Makes each OUT include one source of the folder. Those that are left over are empty.`

func runDeal(j *job.Job, words []string) error {
	var dir string
	var outputs []string
	var suffixes sourcefolder.Suffixes
	set := options(j, &outputs)
	set.Required("--folder", &dir)
	set.List("--source", &suffixes.Sources)
	set.List("--header", &suffixes.Headers)
	if err := set.Parse(words); err != nil {
		return err
	}
	if len(outputs) == 0 {
		return args.Usagef("no output is given")
	}
	texts, err := sourcefolder.Deal(dir, suffixes, len(outputs))
	for i := 0; err == nil && i < len(texts); i++ {
		err = j.OutputData(outputs[i], blob.Of([]byte(texts[i])))
	}
	return err
}
