package cli

import (
	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/opencl"
)

const clLinkUsage = `--format FORMAT -o OUT (--module FILE.bc --origin TEXT)... [OPTION]... -- CLANG_OPTION...

  --format spirv|ptx|hsaco|source  hsaco makes an object for "link"; source only checks the symbols
  --origin TEXT                    how messages name the module
  --clang PATH
  --declarations FILE              clang's opencl-c.h
  --library FILE.bc                built-in functions, taken as needed from the first that has them`

func runCLLink(j *job.Job, words []string) error {
	var l opencl.Link
	var paths, origins []string
	set := options(j, &l.Options)
	set.Value("--format", oneOf(&l.Format, opencl.SPIRV, opencl.PTX, opencl.HSACO, opencl.Text))
	set.Required("-o --output", &l.Output)
	set.Required("--declarations", &l.Declarations)
	set.String("--clang", &l.Clang)
	set.List("--library", &l.Libraries)
	set.List("--module", &paths)
	set.List("--origin", &origins)
	if err := set.Parse(words); err != nil {
		return err
	}
	switch {
	case l.Format == "":
		return args.Usagef("--format is required")
	case l.Clang == "" && l.Format != opencl.Text:
		return args.Usagef("--clang is required")
	case len(paths) == 0 || len(paths) != len(origins):
		return args.Usagef("give at least one --module, and one --origin for each")
	}
	for i, path := range paths {
		l.Modules = append(l.Modules, opencl.Module{Path: path, Origin: origins[i]})
	}
	return l.Run(j)
}
