package cli

import (
	"rules_offload/tools/linkwrapper/internal/job"
	"rules_offload/tools/linkwrapper/internal/nvcc"
)

const nvccHostUsage = `--nvcc PATH -- ARGUMENT...

Runs the steps of "nvcc -c" that compile the host half. The arguments must name launch stubs that a device front end has written.`

func runNvccHost(j *job.Job, words []string) error {
	var program string
	var arguments []string
	set := options(j, &arguments)
	set.Required("--nvcc", &program)
	if err := set.Parse(words); err != nil {
		return err
	}
	return nvcc.HostHalf(j, program, arguments)
}
