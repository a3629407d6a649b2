package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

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

const contentsUsage = `
  --image ARCH=FILE           an image; all are for one vendor
  --fatbinary PATH            NVIDIA's tool
  --debug                     NVIDIA's images have debug information
  --compress none|speed|size
  --cpu x86_64|aarch64        the host`

func addContentsOptions(set *args.Set, c *pack.Contents) {
	c.Compress, c.CPU = pack.None, pack.X86_64
	set.String("--fatbinary", &c.Fatbinary)
	set.Switch("--debug", &c.Debug, true)
	set.Value("--compress", oneOf(&c.Compress, pack.None, pack.Speed, pack.Size))
	set.Value("--cpu", oneOf(&c.CPU, pack.X86_64, pack.AArch64))
	set.Value("--image", func(value string) error {
		name, path, found := strings.Cut(value, "=")
		if !found {
			return errors.New("expected ARCH=FILE")
		}
		arch, err := parseDevice(name)
		c.Images = append(c.Images, pack.Image{Arch: arch, Path: path})
		return err
	})
}

func oneOf[T ~string](p *T, choices ...T) func(string) error {
	return func(value string) error {
		if *p = T(value); !slices.Contains(choices, *p) {
			return fmt.Errorf("%q is not one of %v", value, choices)
		}
		return nil
	}
}

const embedUsage = `[-o OUT.o] [--raw-out FILE] [OPTION]...

  -o OUT.o                    a host object that holds the fatbin or bundle
  --raw-out FILE              the fatbin or bundle alone
  --symbol NAME               the hidden symbol that the object defines
  --cuid ID                   for HIP, the -cuid of the source, in place of --symbol
  --ptxas-option OPTION       for CUDA, an option with which the driver is to compile the PTX
  --source NAME               for CUDA, the source's name, for debuggers and profilers
  --rdc                       for CUDA, the images are relocatable
  --only-ptx                  with --rdc, pack only the PTX: the device link gets the other images in another way` + contentsUsage

func runEmbed(j *job.Job, words []string) error {
	var e pack.Embed
	set := options(j, nil)
	addContentsOptions(set, &e.Contents)
	set.String("-o --output", &e.Output)
	set.String("--raw-out", &e.RawOutput)
	set.String("--symbol", &e.Symbol)
	set.String("--cuid", &e.CUID)
	set.List("--ptxas-option", &e.PTXOptions)
	set.String("--source", &e.Source)
	set.Switch("--rdc", &e.RDC, true)
	set.Switch("--only-ptx", &e.OnlyPTX, true)
	if err := set.Parse(words); err != nil {
		return err
	}
	return e.Run(j)
}

const repointUsage = `--symbol NAME -o OUT.o IN.o

IN.o was compiled around a placeholder. OUT.o registers the fatbin that "embed --symbol NAME" defines.`

func runRepoint(j *job.Job, words []string) error {
	var symbol, output string
	var objects []string
	set := options(j, &objects)
	set.Required("--symbol", &symbol)
	set.Required("-o --output", &output)
	if err := set.Parse(words); err != nil {
		return err
	}
	if len(objects) != 1 {
		return args.Usagef("expected one object, but %d are given", len(objects))
	}
	return pack.Repoint(j, objects[0], symbol, output)
}

const registerUsage = `-o OUT.o [--source-out OUT.cc] [OPTION]... HOST_INPUT...

  -o OUT.o                    a host object that holds the linked images
  --source-out OUT.cc         for NVIDIA, code to compile with CUDA's headers and the folder of link.stub
  --openmp                    register OpenMP's images, of any kinds; --source-out is then plain C++
  --lazy ARCHIVE              a host input whose members count only if a link took them
  --input-label PATH=LABEL    the Bazel target that an input comes from
  --report FILE               what "link --report" wrote` + contentsUsage

func runRegister(j *job.Job, words []string) error {
	r := pack.Register{Labels: map[string]string{}}
	set := options(j, &r.Hosts)
	addContentsOptions(set, &r.Contents)
	set.Required("-o --output", &r.Output)
	set.String("--source-out", &r.SourceOutput)
	set.List("--lazy", &r.Lazy)
	set.List("--report", &r.Reports)
	addLabelOption(set, r.Labels)
	var openMP bool
	set.Switch("--openmp", &openMP, true)
	if err := set.Parse(words); err != nil {
		return err
	}
	if openMP {
		return r.RunOpenMP(j)
	}
	return r.Run(j)
}
