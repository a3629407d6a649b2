package cli

import (
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/compiling/openmp"
)

const ompCompileUsage = `--clang PATH [--host-ir FILE] -- ARGUMENT...

Runs one pass of clang over an OpenMP source, with kernel names that do not depend on the source's inode.

  --host-ir FILE  for a device pass, the bitcode that the host pass wrote`

func runOMPCompile(j *job.Job, words []string) error {
	var f openmp.FrontEnd
	set := options(j, &f.Arguments)
	set.Required("--clang", &f.Clang)
	set.String("--host-ir", &f.HostIR)
	if err := set.Parse(words); err != nil {
		return err
	}
	return f.Run(j)
}
