package cli

import (
	"fmt"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/formats/elfdynamic"
)

const runPathUsage = `-o OUT --input FILE (--keep FOLDERS | --set FOLDERS)

Copies the shared library FILE, with another run path.

  --keep FOLDERS  a part of the run path, as one -rpath option gave it to the linker. The rest is wiped
  --set FOLDERS   the whole run path`

func runRunPath(j *job.Job, words []string) error {
	var output, input, keep, folders string
	set := options(j, nil)
	set.Required("-o --output", &output)
	set.Required("--input", &input)
	set.String("--keep", &keep)
	set.String("--set", &folders)
	if err := set.Parse(words); err != nil {
		return err
	}
	if (keep == "") == (folders == "") {
		return args.Usagef("give one of --keep and --set")
	}
	data, err := j.Store.Open(input)
	if err == nil && keep != "" {
		data, err = elfdynamic.KeepRunPath(data, keep)
	} else if err == nil {
		data, err = elfdynamic.Set(data, []string{folders}, "")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", input, err)
	}
	return j.OutputData(output, data)
}
