package cli

import (
	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/linking/definitions"
)

const definedUsage = `--arch ARCH [--rdc] -o OUT (--source SOURCE FILE)...

Lists the symbols that a library defines, for the --definitions of link and undefined.
Each FILE is a compiler's output for its SOURCE: an image, bitcode or a host object.

  --arch ARCH  any architecture of the library
  --rdc        the library is built with RDC`

func runDefined(j *job.Job, words []string) error {
	var archName, output string
	var sources, files []string
	var library definitions.Library
	set := options(j, &files)
	set.Required("--arch", &archName)
	set.Required("-o --output", &output)
	set.Switch("--rdc", &library.RDC, true)
	set.List("--source", &sources)
	if err := set.Parse(words); err != nil {
		return err
	}
	if len(sources) != len(files) {
		return args.Usagef("each file needs one --source, but there are %d and %d", len(files), len(sources))
	}
	arch, err := parseGPU(archName)
	if err != nil {
		return err
	}
	library.Label, library.Vendor = j.Label, arch.Vendor()
	for i, file := range files {
		if err := library.Add(j.Store, sources[i], file); err != nil {
			return err
		}
	}
	return j.Output(output, library.Write)
}
