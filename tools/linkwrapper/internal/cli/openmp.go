package cli

import (
	"fmt"
	"os"

	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/compiling/openmp"
	"rules_offload/tools/linkwrapper/internal/shipping/prebuilt"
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

// parseDevice is parseGPU, but also takes cpu, which only OpenMP offloads to.
func parseDevice(name string) (gpu.Arch, error) {
	if name == "cpu" {
		return gpu.Parse(name)
	}
	return parseGPU(name)
}
