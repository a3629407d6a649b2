package cli

import (
	"fmt"
	"os"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/shipping/prebuilt"
)

const ompRuntimeUsage = `--library LIBOMPTARGET -o OUT

Copies Debian's libomptarget, changed to load with glibc 2.34 and beside libomp.so.`

func runOMPRuntime(j *job.Job, words []string) error {
	var path, output string
	set := options(j, nil)
	set.Required("--library", &path)
	set.Required("-o --output", &output)
	if err := set.Parse(words); err != nil {
		return err
	}
	library, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if library, err = prebuilt.AdaptOpenMPRuntime(library); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return j.OutputData(output, blob.Of(library))
}
