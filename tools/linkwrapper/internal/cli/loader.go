package cli

import (
	"cmp"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/shipping/prebuilt"
)

const loaderUsage = `-o OUT (--absent PATTERN=RESULT)... [--below FILE]... LIBRARY...

Writes C source that defines the functions of each shared LIBRARY, and opens it at the first call.

  --absent PATTERN=RESULT  functions to define, and what they return without the library: an integer, text or text_in_second
  --below FILE             a shared library to open first`

func runLoader(j *job.Job, words []string) error {
	var output string
	var paths, belowPaths, absent []string
	set := options(j, &paths)
	set.Required("-o --output", &output)
	set.List("--absent", &absent)
	set.List("--below", &belowPaths)
	if err := set.Parse(words); err != nil {
		return err
	}
	fallbacks := make([]prebuilt.Fallback, len(absent))
	for i, text := range absent {
		var err error
		if fallbacks[i], err = prebuilt.ParseFallback(text); err != nil {
			return args.Usagef("%s: %w", cmp.Or(j.Label, "--absent"), err)
		}
	}
	libraries, below, err := readLibraries(j, paths, belowPaths)
	if err != nil {
		return err
	}
	source, err := prebuilt.Loader(libraries, below, fallbacks)
	if err != nil {
		return err
	}
	return j.OutputData(output, blob.Of([]byte(source)))
}
