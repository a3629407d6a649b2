package cli

import (
	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/linking/pack"
)

const archiveUsage = `--arch ARCH [--openmp] -o OUT.a (--source SOURCE FILE)...

Each FILE is relocatable device code: a cubin, PTX, LTO-IR, AMDGPU bitcode, a code object, or for OpenMP's cpu an object.`

func runArchive(j *job.Job, words []string) error {
	var archName, output string
	var sources, files []string
	var openMP bool
	set := options(j, &files)
	set.Switch("--openmp", &openMP, true)
	set.Required("--arch", &archName)
	set.Required("-o --output", &output)
	set.List("--source", &sources)
	if err := set.Parse(words); err != nil {
		return err
	}
	if len(sources) != len(files) {
		return args.Usagef("each file needs one --source, but there are %d and %d", len(files), len(sources))
	}
	parse := parseGPU
	if openMP {
		parse = parseDevice
	}
	arch, err := parse(archName)
	if err != nil {
		return err
	}
	return pack.Archive(j, output, arch, openMP, sources, files)
}
