package cli

import (
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/compiling/nvcc"
)

const nvccHostUsage = `--nvcc PATH --stubs FILE -- ARGUMENT...

Runs the steps of "nvcc -c" that compile the host half. FILE has the launch stubs that a device front end has written.`

func runNvccHost(j *job.Job, words []string) error {
	var program, stubs string
	var arguments []string
	set := options(j, &arguments)
	set.Required("--nvcc", &program)
	set.Required("--stubs", &stubs)
	if err := set.Parse(words); err != nil {
		return err
	}
	return nvcc.HostHalf(j, program, stubs, arguments)
}
