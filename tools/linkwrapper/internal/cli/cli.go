// Package cli is the link wrapper's command line. Each verb has a file of its name, which parses its options and calls a package.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"rules_offload/tools/linkwrapper/internal/base/args"
	"rules_offload/tools/linkwrapper/internal/base/job"
	"rules_offload/tools/linkwrapper/internal/compiling/prelude"
)

// The exit statuses.
const (
	exitFailure = 1
	exitUsage   = 2
)

type verb struct {
	name, summary, usage string
	run                  func(j *job.Job, words []string) error
}

var verbs = []verb{
	{"link", "make one device image from objects and archives", linkUsage, runLink},
	{"inspect", "list the device images in files, or report on each kernel", inspectUsage, runInspect},
	{"nvlink", "link with the command line of clang-nvlink-wrapper", nvlinkUsage, runNvlink},
	{"archive", "write a device archive", archiveUsage, runArchive},
	{"embed", "pack one source's images for the host link", embedUsage, runEmbed},
	{"repoint", "make a CUDA host object of clang's use the images that embed packs", repointUsage, runRepoint},
	{"register", "pack a device link's images, and register them", registerUsage, runRegister},
	{"check", "compare what a program registers with its images", checkUsage, runCheck},
	{"budget", "hold kernels to bounds on registers, spills, memory and occupancy", budgetUsage, runBudget},
	{"ptxas", "run ptxas, and explain its failures", ptxasUsage, runPtxas},
	{"nvcc-host", "run the steps of nvcc that compile the host half", nvccHostUsage, runNvccHost},
	{"defined", "list the symbols that a library defines", definedUsage, runDefined},
	{"undefined", "say which library defines what a source without RDC needs", undefinedUsage, runUndefined},
	{"managed", "refuse HIP's managed variables in a narrowed library", managedUsage, runManaged},
	{"ompcc", "run clang's front end on an OpenMP source", ompCompileUsage, runOMPCompile},
	{"ompadapt", "adapt the pinned OpenMP runtime to an older glibc", ompRuntimeUsage, runOMPRuntime},
	{"cl-inline", "join OpenCL sources, with their includes inlined", clInlineUsage, runCLInline},
	{"cl-link", "link an OpenCL program's bitcode for one architecture", clLinkUsage, runCLLink},
	{"cl-embed", "write an OpenCL program as C data", clEmbedUsage, runCLEmbed},
	{"fit", "fit a C++ toolchain's options to clang's passes", fitUsage, runFit},
	{"gcno", "rewrite clang's coverage notes for GCC's gcov", gcnoUsage, runGCNO},
	{"deal", "give each source of a generated folder a file of a known name", dealUsage, runDeal},
	{"adapt", "adapt a pinned shared library to an older glibc", adaptUsage, runAdapt},
	{"loadable", "check that a program can find a prebuilt library's files", loadableUsage, runLoadable},
	{"loader", "write the code that opens a shared library at its first call", loaderUsage, runLoader},
	{"configure", "fill in a template, as CMake does", configureUsage, runConfigure},
	{"pyinit", "check that a Python extension module exports its init function", pyInitUsage, runPyInit},
	{"runpath", "change a shared library's run path", runPathUsage, runRunPath},
	{"tree", "lay out programs and libraries in a folder that can be moved", treeUsage, runTree},
	{"tar", "write such a folder as an archive", tarUsage, runTar},
	{"install", "copy such a folder to a prefix", installUsage, runInstall},
	{"prelude", "write the header that the rules include before a source", "ARGUMENT...", func(_ *job.Job, words []string) error { return prelude.Main(words) }},
}

// Main runs a command line, whose first word is the program's name, and returns the exit status.
func Main(argv []string, stdout, stderr io.Writer) int {
	words := argv[1:]
	if strings.HasPrefix(filepath.Base(argv[0]), "clang-nvlink-wrapper") {
		words = append([]string{"nvlink"}, words...)
	}
	words, responseFiles, err := args.Expand(words)
	if err != nil {
		fmt.Fprintln(stderr, "linkwrapper:", err)
		return exitFailure
	}
	if len(words) == 0 {
		printVerbs(stderr)
		return exitUsage
	}
	if slices.Contains([]string{"help", "-h", "--help"}, words[0]) {
		printVerbs(stdout)
		return 0
	}
	i := slices.IndexFunc(verbs, func(v verb) bool { return v.name == words[0] })
	if i < 0 {
		fmt.Fprintf(stderr, "linkwrapper: unknown verb %q\n", words[0])
		printVerbs(stderr)
		return exitUsage
	}
	return verbs[i].main(words[1:], responseFiles, stdout, stderr)
}

func printVerbs(w io.Writer) {
	fmt.Fprint(w, "usage: linkwrapper VERB [--help] ARGUMENT...\n\n")
	for _, v := range verbs {
		fmt.Fprintf(w, "  %-9s %s\n", v.name, v.summary)
	}
	fmt.Fprint(w, "\n@FILE stands for the arguments in FILE. --label LABEL names the Bazel target in messages.\n")
}

func (v verb) main(words, responseFiles []string, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	j := job.New(ctx, stdout, stderr)
	defer j.Close()
	j.Store.NoteInputs(responseFiles...)
	err := v.run(j, words)
	if err == nil {
		err = j.Commit()
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, args.ErrHelp):
		fmt.Fprintf(stdout, "usage: linkwrapper %s %s\n", v.name, v.usage)
		return 0
	case errors.As(err, new(args.UsageError)):
		fmt.Fprintf(stderr, "linkwrapper %s: %v\nRun \"linkwrapper %[1]s --help\" for its options.\n", v.name, err)
		return exitUsage
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	}
	if j.Label != "" && !strings.Contains(err.Error(), j.Label+" ") {
		err = fmt.Errorf("%s: %w", j.Label, err)
	}
	fmt.Fprintln(stderr, "linkwrapper:", err)
	return exitFailure
}
