package rulescuda

import (
	"regexp"
	"slices"
	"strings"

	bzl "github.com/bazelbuild/buildtools/build"
)

// sharedOptions lists the options with a value that mean the same to nvcc as to GCC.
var sharedOptions = []string{"-D", "-U", "-I", "-O", "-isystem", "-iquote", "-include", "-std"}

var preprocessorOption = regexp.MustCompile(`^-(D|U|I|isystem|iquote|include)`)

// optionFeatures gives the feature that does what an option of nvcc does, under either compiler.
var optionFeatures = map[string]string{
	"-use_fast_math":          "offload_fast_math",
	"-lineinfo":               "offload_line_info",
	"-G":                      "offload_device_debug",
	"-extended-lambda":        "cuda_extended_lambda",
	"-expt-extended-lambda":   "cuda_extended_lambda",
	"-expt-relaxed-constexpr": "cuda_relaxed_constexpr",
}

// refusedOptions gives, for each option that the rules choose themselves, what to do instead.
var refusedOptions = func() map[string]string {
	cures := map[string]string{}
	for cure, names := range map[string]string{
		"list the GPUs in the archs flag":            "-arch -code -gencode -cuda-gpu-arch -offload-arch",
		"the C++ toolchain gives the host compiler":  "-ccbin",
		"offload.cuda() chooses the toolkit":         "-cuda-path",
		"Gazelle sets rdc = True where it is needed": "-rdc -dc -fgpu-rdc -fcuda-rdc",
		"set the device_lto flag":                    "-dlto -lto -ltoir",
		"set the compress flag":                      "-Xfatbin -compress-mode",
		"write out the options of that file":         "-optf",
		"use a device_image":                         "-optix-ir",
		"every source of a CUDA rule is CUDA":        "-x",
	} {
		for _, name := range strings.Fields(names) {
			cures[name] = cure
		}
	}
	return cures
}()

var (
	// gccLike matches the families of GCC's options, and nvccLike those of nvcc's own that would seem to be in them.
	gccLike  = regexp.MustCompile(`^-(W|f|m|g|pthread$|pedantic)`)
	nvccLike = regexp.MustCompile(`^-(ftz|fmad|forward-|fdevice-|ftemplate-|frandom-seed|maxrregcount|m(64)?( |$)|gen-|` +
		`W(default-stream-launch|missing-launch-bounds|ext-lambda|no-deprecated-(gpu-targets|declarations)|reorder)|` +
		`Werror .*(all-warnings|cross-execution-space-call|reorder|default-stream-launch|missing-launch-bounds|ext-lambda|deprecated-declarations))`)
	clangLike = regexp.MustCompile(`^-(f(no-)?(cuda|gpu)-|(no-)?cuda-|nocuda|nogpu|offload-|Xclang|Xarch_|Xcuda-|mllvm|stdlib|W(no-)?unknown-cuda)`)
)

// ownAttributes returns the attributes that give a compiler an option as rules_cuda's copts did.
func ownAttributes(under compiler) []string {
	return map[compiler][]string{eitherCompiler: {"nvcc_copts", "clang_copts"}, nvcc: {"nvcc_copts"}, clang: {"clang_copts"}}[under]
}

// coptSorter sorts rules_cuda's copts, which are in the compiler's own spelling.
var coptSorter = &sorter{
	home: "copts",
	cut:  endsInAName,
	sort: func(r *rewriter, list []bzl.Expr, under compiler) sorted {
		out := sorted{}
		for _, o := range readOptions(list) {
			r.sortOption(o, under, out)
		}
		return out
	},
	unread: (*rewriter).unreadOptions,
}

func (r *rewriter) unreadOptions(x bzl.Expr, under compiler) []string {
	r.warn(x, "the options in %s cannot be read from here, so they go as they are to %s. Move any -D, -I and -std among them to copts.",
		oneLine(x), strings.Join(ownAttributes(under), " and "))
	return ownAttributes(under)
}

func (r *rewriter) sortOption(o option, under compiler, out sorted) {
	asItIs := func(keys ...string) {
		for _, key := range keys {
			for _, x := range o.elements {
				out.add(key, asWord(x))
			}
		}
	}
	put := func(key string, words ...string) {
		for i := range words {
			words[i] = protect(words[i])
		}
		out.add(key, respellAll(o.elements[len(o.elements)-1], words)...)
	}
	spelling := strings.TrimSpace(o.name + " " + o.value)
	switch shared := slices.Contains(sharedOptions, o.name); {
	case refusedOptions[o.name] != "":
		r.warn(o.elements[0], "%s is dropped from copts: %s.", o, refusedOptions[o.name])
	case o.name == "":
		asItIs(r.unreadOptions(o.elements[0], under)...)
	case shared && o.computed && !strings.HasPrefix(leadingText(o.elements[0]), "--"):
		asItIs("copts")
	case shared && (o.computed || strings.Contains(o.value, ",")): // nvcc reads a list there, and GCC does not
		asItIs(ownAttributes(under)...)
	case shared || o.name == "-g" && !o.computed:
		put("copts", inGCCSpelling(o)...)
	case optionFeatures[o.name] != "" && !o.computed:
		put("features", optionFeatures[o.name])
	case (o.name == "-Xptxas" || o.name == "-Xcuda-ptxas") && !o.computed:
		put("ptxas_opts", o.passed()...)
	case o.name == "-Xcompiler" && !o.computed && preprocessorOption.MatchString(o.value): // nvcc preprocesses both halves with these
		put("copts", o.passed()...)
	case o.name == "-Xcompiler" && !o.computed:
		put("host_copts", o.passed()...)
	case o.name == "-w":
		asItIs(ownAttributes(under)...)
	case under == clang || clangLike.MatchString(spelling):
		asItIs("clang_copts")
	case gccLike.MatchString(spelling) && !nvccLike.MatchString(spelling) && under != nvcc:
		asItIs("copts")
	default:
		asItIs("nvcc_copts")
	}
}

func inGCCSpelling(o option) []string {
	switch o.name {
	case "-std":
		return []string{o.name + "=" + o.value}
	case "-isystem", "-iquote", "-include":
		return []string{o.name, o.value}
	}
	return []string{o.name + o.value}
}
