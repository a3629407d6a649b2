package cli

import (
	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/formats/input"
	"rules_offload/tools/linkwrapper/internal/linking/managed"
)

const managedUsage = `-o OUT --absent ARCH... ([--source SOURCE] FILE)...

Fails if a HIP library that is not built for every architecture defines a __managed__ variable, and otherwise leaves OUT empty.

  --absent ARCH    an architecture of the program that the library is not built for
  --source SOURCE  how messages name each FILE; give one for all or for none`

func runManaged(j *job.Job, words []string) error {
	var output string
	var paths, sources, absent []string
	set := options(j, &paths)
	set.Required("-o --output", &output)
	set.List("--absent", &absent)
	set.List("--source", &sources)
	if err := set.Parse(words); err != nil {
		return err
	}
	if len(absent) == 0 || len(paths) == 0 {
		return args.Usagef("give at least one --absent and one file")
	}
	if len(sources) > 0 && len(sources) != len(paths) {
		return args.Usagef("each file needs one --source, but there are %d and %d", len(paths), len(sources))
	}
	var files []input.Origin
	for i, path := range paths {
		if files = append(files, input.Origin{File: path, Label: j.Label}); len(sources) > 0 {
			files[i].Source = sources[i]
		}
	}
	if err := managed.Refuse(j, files, absent); err != nil {
		return err
	}
	return j.OutputData(output, blob.Of(nil))
}
