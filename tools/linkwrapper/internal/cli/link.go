package cli

import (
	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/linking/link"
)

const linkUsage = `--arch ARCH --linker PATH -o OUT [OPTION]... INPUT...

  --arch ARCH               sm_80, gfx90a:xnack-, or for OpenMP cpu
  --linker PATH             nvlink for NVIDIA, ld.lld for AMD, clang for cpu
  --openmp                  the inputs are OpenMP target regions
  --clang PATH, --ptxas PATH, --device-runtime libomptarget-nvptx.bc
                            what OpenMP needs for NVIDIA; --linker-arg -Xptxas=OPTION reaches ptxas.
                            For AMD, --clang reconciles inputs whose -fopenmp-assume options differ
  --linker-arg ARG          pass ARG to the linker
  -L DIR, -l NAME           link libNAME.a from one of the folders
  -u SYMBOL                 take the member that defines SYMBOL
  --only-referenced         take no archive member just for its kernels or variables
  --lazy ARCHIVE            an input that is treated that way
  --whole-archive           take every member of the archives up to --no-whole-archive
  --why                     print what pulled in each member
  --report FILE             write that as JSON
  -v, --dry-run             print the linker's command; with --dry-run, do not run it
  --save-temps              keep the extracted members

These only improve messages:
  --input-label PATH=LABEL  the Bazel target that an input comes from
  --elsewhere ARCHIVE       a library that is built for other architectures
  --without-rdc LABEL       a library that is built without RDC
  --definitions FILE        the output of the verb defined for such a library
  --source FILE             the one source of the input, which is built without RDC
  --undefined-out NOTE      with --source, do not fail on an undefined symbol: leave OUT empty,
                            and the error to the verb undefined`

// addInputOptions adds the options that link and nvlink share.
func addInputOptions(set *args.Set, j *job.Job, o *link.Options) {
	whole := false
	set.Positional = func(path string) { o.Inputs = append(o.Inputs, link.Input{Path: path, Whole: whole}) }
	set.Value("-l --library", func(name string) error {
		o.Inputs = append(o.Inputs, link.Input{Path: name, Library: true, Whole: whole})
		return nil
	})
	set.List("-L --library-path", &o.LibraryDirs)
	set.List("-u --undefined", &o.Undefined)
	set.Switch("--whole-archive -whole-archive", &whole, true)
	set.Switch("--no-whole-archive -no-whole-archive", &whole, false)
	set.Switch("--only-referenced", &o.OnlyReferenced, true)
	set.Switch("--why", &o.Why, true)
	set.Switch("-v --verbose", &o.Verbose, true)
	set.Switch("--dry-run -dry-run", &o.DryRun, true)
	set.Switch("--save-temps -save-temps", &j.KeepScratch, true)
	// Order never matters here, and only static libraries hold code to link.
	set.Switch("--start-group --end-group --as-needed --no-as-needed -Bstatic -Bdynamic -static", new(bool), true)
}

func runLink(j *job.Job, words []string) (err error) {
	o := link.Options{Labels: map[string]string{}}
	var arch, note string
	set := options(j, nil)
	addInputOptions(set, j, &o)
	set.Required("--arch", &arch)
	set.Required("--linker", &o.Linker)
	set.Required("-o --output", &o.Output)
	set.Switch("--openmp", &o.OpenMP, true)
	set.String("--clang", &o.Bitcode.Clang)
	set.String("--ptxas", &o.Bitcode.Ptxas)
	set.String("--device-runtime", &o.Bitcode.Runtime)
	set.String("--report", &o.Report)
	set.String("--source", &o.Source)
	set.List("--linker-arg", &o.LinkerArgs)
	set.List("--elsewhere", &o.Elsewhere)
	set.List("--without-rdc", &o.WithoutRDC)
	set.List("--definitions", &o.Definitions)
	set.String("--undefined-out", &note)
	set.Value("--lazy", func(path string) error {
		o.Inputs = append(o.Inputs, link.Input{Path: path, Lazy: true})
		return nil
	})
	addLabelOption(set, o.Labels)
	if err := set.Parse(words); err != nil {
		return err
	}
	parse := parseGPU
	if o.OpenMP {
		parse = parseDevice
	}
	if o.Arch, err = parse(arch); err != nil {
		return err
	}
	if o.OpenMP && o.Arch.Kind == gpu.Cubin && (o.Bitcode.Clang == "" || o.Bitcode.Ptxas == "" || o.Bitcode.Runtime == "") {
		return args.Usagef("--openmp for %s needs --clang, --ptxas and --device-runtime", o.Arch)
	}
	if o.Arch.Kind == gpu.PTX {
		return args.Usagef("%s is PTX, which is not linked ahead of time: give a GPU, such as sm_%s", o.Arch, o.Arch.SM)
	}
	return noteUndefined(j, link.Run(j, o), note, o.Output)
}
