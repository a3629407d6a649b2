package cli

import (
	"fmt"
	"io"
	"slices"

	"rules_offload/tools/linkwrapper/internal/base/job"
)

type verb struct {
	name, summary, usage string
	run                  func(j *job.Job, words []string) error
}

// A group is the verbs of one job. The jobs are those of the folders beside this package.
type group struct {
	title string
	verbs []verb
}

// forPeople holds the verbs that docs/linkwrapper.md describes. The rules call most of them too.
var forPeople = []group{
	{"Linking", []verb{
		{"link", "make one device image from objects and archives", linkUsage, runLink},
		{"register", "pack a device link's images, and register them", registerUsage, runRegister},
		{"archive", "write a device archive", archiveUsage, runArchive},
		{"nvlink", "link with the command line of clang-nvlink-wrapper", nvlinkUsage, runNvlink},
	}},
	{"Examining", []verb{
		{"inspect", "list the device images in files, or report on each kernel", inspectUsage, runInspect},
		{"check", "compare what a program registers with its images", checkUsage, runCheck},
		{"budget", "hold kernels to bounds on registers, spills, memory and occupancy", budgetUsage, runBudget},
	}},
}

var forRules = []group{
	{"Compiling", []verb{
		{"configure", "fill in a template, as CMake does", configureUsage, runConfigure},
		{"deal", "give each source of a generated folder a file of a known name", dealUsage, runDeal},
		{"prelude", "write the header that the rules include before a source", preludeUsage, runPrelude},
		{"fit", "fit a C++ toolchain's options to clang's passes", fitUsage, runFit},
		{"nvcc-host", "run the steps of nvcc that compile the host half", nvccHostUsage, runNvccHost},
		{"ptxas", "run ptxas, and explain its failures", ptxasUsage, runPtxas},
		{"ompcc", "run clang's front end on an OpenMP source", ompCompileUsage, runOMPCompile},
		{"gcno", "rewrite clang's coverage notes for GCC's gcov", gcnoUsage, runGCNO},
	}},
	{"Linking", []verb{
		{"embed", "pack one source's images for the host link", embedUsage, runEmbed},
		{"repoint", "make a CUDA host object of clang's use the images that embed packs", repointUsage, runRepoint},
		{"defined", "list the symbols that a library defines", definedUsage, runDefined},
		{"undefined", "say which library defines what a source without RDC needs", undefinedUsage, runUndefined},
		{"managed", "refuse HIP's managed variables in a narrowed library", managedUsage, runManaged},
	}},
	{"OpenCL", []verb{
		{"cl-inline", "join OpenCL sources, with their includes inlined", clInlineUsage, runCLInline},
		{"cl-link", "link an OpenCL program's bitcode for one architecture", clLinkUsage, runCLLink},
		{"cl-embed", "write an OpenCL program as C data", clEmbedUsage, runCLEmbed},
	}},
	{"Shipping", []verb{
		{"adapt", "adapt a pinned shared library to an older glibc", adaptUsage, runAdapt},
		{"ompadapt", "adapt the pinned OpenMP runtime to an older glibc", ompRuntimeUsage, runOMPRuntime},
		{"loadable", "check that a program can find a prebuilt library's files", loadableUsage, runLoadable},
		{"loader", "write the code that opens a shared library at its first call", loaderUsage, runLoader},
		{"pyinit", "check that a Python extension module exports its init function", pyInitUsage, runPyInit},
		{"runpath", "change a shared library's run path", runPathUsage, runRunPath},
		{"tree", "lay out programs and libraries in a folder that can be moved", treeUsage, runTree},
		{"tar", "write such a folder as an archive", tarUsage, runTar},
		{"install", "copy such a folder to a prefix", installUsage, runInstall},
	}},
}

func findVerb(name string) (verb, bool) {
	for _, g := range slices.Concat(forPeople, forRules) {
		for _, v := range g.verbs {
			if v.name == name {
				return v, true
			}
		}
	}
	return verb{}, false
}

func printVerbs(w io.Writer) {
	fmt.Fprint(w, "usage: linkwrapper VERB [--help] ARGUMENT...\n")
	printGroups(w, "Verbs for people", forPeople)
	printGroups(w, "Verbs that only the Bazel rules call", forRules)
	fmt.Fprint(w, "\nARCH is a GPU architecture, such as sm_80 or gfx90a. @FILE stands for the arguments in FILE.\n"+
		"--label LABEL names the Bazel target in messages.\n")
}

func printGroups(w io.Writer, heading string, groups []group) {
	fmt.Fprintf(w, "\n%s:\n", heading)
	for _, g := range groups {
		fmt.Fprintf(w, "  %s\n", g.title)
		for _, v := range g.verbs {
			fmt.Fprintf(w, "    %-9s  %s\n", v.name, v.summary)
		}
	}
}
