package cli

import (
	"errors"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/blob"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/opencl"
)

const clInlineUsage = `-o OUT.cl (--source FILE [--option WORD]...)... [HEADER]...

Each WORD is a compiler option of the source before it. Only the HEADERs are inlined.`

func runCLInline(j *job.Job, words []string) error {
	var output string
	var sources []opencl.Source
	var headers []string
	set := options(j, &headers)
	set.Required("-o --output", &output)
	set.Value("--source", func(path string) error {
		sources = append(sources, opencl.Source{Path: path})
		return nil
	})
	set.Value("--option", func(word string) error {
		if len(sources) == 0 {
			return errors.New("it must follow a --source")
		}
		last := &sources[len(sources)-1]
		last.Options = append(last.Options, word)
		return nil
	})
	if err := set.Parse(words); err != nil {
		return err
	}
	text, err := opencl.Inline(sources, headers)
	if err != nil {
		return err
	}
	return j.OutputData(output, blob.Of(text))
}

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

const clEmbedUsage = `-o OUT.c --header FILE --variable NAME [OPTION]...

  --spirv FILE, --source FILE, --binary ARCH=FILE  the forms of the program
  --options TEXT                                   what the host gives clBuildProgram`

func runCLEmbed(j *job.Job, words []string) error {
	var e opencl.Embed
	var output string
	set := options(j, nil)
	set.Required("-o --output", &output)
	set.Required("--header", &e.Header)
	set.Required("--variable", &e.Variable)
	set.String("--options", &e.Options)
	set.String("--spirv", &e.SPIRV)
	set.String("--source", &e.Source)
	set.Value("--binary", func(value string) error {
		name, path, found := strings.Cut(value, "=")
		if !found {
			return errors.New("expected ARCH=FILE")
		}
		e.Binaries = append(e.Binaries, opencl.Binary{Arch: name, Path: path})
		return nil
	})
	if err := set.Parse(words); err != nil {
		return err
	}
	text, err := e.Text()
	if err != nil {
		return err
	}
	return j.OutputData(output, blob.Of(text))
}
