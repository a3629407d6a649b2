package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/gpu"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/linking/link"
)

const nvlinkUsage = `-arch ARCH [-o OUT] [OPTION]... INPUT...

The command line of LLVM's clang-nvlink-wrapper. Options that are not listed go to nvlink, in order.

  --nvlink-path=PATH   nvlink; by default bin/nvlink under --cuda-path, and then the one on PATH
  --cuda-path=DIR
  -L, -l, -u, --whole-archive, --only-referenced, --why, -v, --dry-run, --save-temps
                       as for "linkwrapper link"`

// nvlink's own options that would otherwise be misread: those whose value is a word of its own,
// and those that look like -lNAME or -uSYMBOL.
const (
	nvlinkValues = "--Ofast-compile -Ofc --Xnvvm -Xnvvm --Xptxas -Xptxas --cpu-arch -cpu-arch --gen-host-linker-script -ghls " +
		"--host-ccbin --kernels-used -kernels-used --machine -m --maxrregcount -maxrregcount --nvvmpath -nvvmpath " +
		"--register-link-binaries --split-compile -split-compile --split-compile-extended -split-compile-extended " +
		"--time -time --uidx-file -uidx --variables-used -variables-used"
	nvlinkSwitches = "-lto -use-host-info -g --debug -r -dlto -w"
)

var errLTO = errors.New("it is for LLVM's link-time optimization, which linkwrapper does not do; compile without -flto")

func runNvlink(j *job.Job, words []string) error {
	words, optionFiles, err := args.Expand(optionFilesAsResponseFiles(words))
	if err != nil {
		return err
	}
	j.Store.NoteInputs(optionFiles...)
	if slices.Contains(words, "--version") {
		_, err := fmt.Fprintln(j.Stdout, "linkwrapper, from rules_offload, in place of clang-nvlink-wrapper")
		return err
	}
	o := link.Options{Output: "a.out"}
	var arch, cudaPath string
	set := options(j, nil)
	addInputOptions(set, j, &o)
	addPassedOptions(set, &o)
	addLTOOptions(set, &arch)
	set.Required("-arch --arch", &arch)
	set.String("-o --output-file", &o.Output)
	set.String("--nvlink-path -nvlink-path", &o.Linker)
	set.String("--cuda-path", &cudaPath)
	set.Raw("-help -help-hidden --help-hidden --help-list", false, func(string, []string) error { return args.ErrHelp })
	if err := set.Parse(words); err != nil {
		return err
	}
	if o.Arch, err = parseGPU(arch); err != nil {
		return err
	}
	if o.Arch.Kind != gpu.Cubin {
		return args.Usagef("nvlink links for a GPU such as sm_80, not for %s", arch)
	}
	if inToolkit := filepath.Join(cudaPath, "bin/nvlink"); o.Linker == "" && cudaPath != "" && exists(inToolkit) {
		o.Linker = inToolkit
	}
	o.Linker = cmp.Or(o.Linker, "nvlink")
	for i, in := range o.Inputs {
		// Drivers name the device runtime whether or not it is installed.
		o.Inputs[i].Optional = in.Library && in.Path == "cudadevrt"
	}
	if len(o.Inputs) == 0 {
		return args.Usagef("no input is given")
	}
	return link.Run(j, o)
}

// optionFilesAsResponseFiles lets the archives in nvlink's own kind of response file be unpacked too.
func optionFilesAsResponseFiles(words []string) []string {
	var result []string
	for i := 0; i < len(words); i++ {
		name, files, joined := strings.Cut(words[i], "=")
		if name != "--options-file" && name != "-optf" || !joined && i+1 == len(words) {
			result = append(result, words[i])
			continue
		}
		if !joined {
			i++
			files = words[i]
		}
		for file := range strings.SplitSeq(files, ",") {
			result = append(result, "@"+file)
		}
	}
	return result
}

func addPassedOptions(set *args.Set, o *link.Options) {
	pass := func(_ string, words []string) error {
		o.LinkerArgs = append(o.LinkerArgs, words...)
		return nil
	}
	set.Raw(nvlinkValues, true, pass)
	set.Raw(nvlinkSwitches, false, pass)
	set.Raw("-v --verbose", false, func(_ string, words []string) error {
		o.Verbose = true
		return pass("", words)
	})
	set.Unknown = func(word string, rest []string) (taken int, err error) {
		if strings.HasPrefix(word, "--lto-") || strings.HasPrefix(word, "--thinlto") {
			return 0, args.Usagef("%s: %w", word, errLTO)
		}
		// A newer nvlink may have more options with values. A word is taken for one if it is
		// not a file and has no suffix, so that a misspelt input is still reported.
		if len(rest) > 0 && !strings.Contains(word, "=") && !strings.HasPrefix(rest[0], "-") && filepath.Ext(rest[0]) == "" && !exists(rest[0]) {
			taken = 1
		}
		return taken, pass("", append([]string{word}, rest[:taken]...))
	}
}

// addLTOOptions ignores the LTO options that clang passes to every link, and refuses the rest.
func addLTOOptions(set *args.Set, arch *string) {
	set.Value("--feature --ptxas-path", func(string) error { return nil })
	set.Raw("-mllvm -plugin --plugin", true, func(string, []string) error { return errLTO })
	set.Raw("--relocatable -relocatable", false, func(string, []string) error { return errLTO })
	set.Value("--plugin-opt -plugin-opt", func(value string) error {
		if processor, ok := strings.CutPrefix(value, "mcpu="); ok {
			*arch = processor
		} else if !strings.HasPrefix(value, "-mattr=") {
			return fmt.Errorf("%s: %w", value, errLTO)
		}
		return nil
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
