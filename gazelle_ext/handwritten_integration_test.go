package offload

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

var builtSeeds = flag.Int("built_seeds", 3, "the number of hand-written random trees that are built, and not only analysed")

const analysedSeeds = 40

// author writes a tree that builds, in styles that it picks at random. Each library is in a package of its own.
type author struct {
	random    *rand.Rand
	root      string
	files     files
	libraries []*library
	// open is set when nothing is to be hidden from Gazelle, so that it has something to prove.
	open bool
}

type library struct {
	id, pkg string
	// label is what others list, include is how they spell its header, and copts what they need to find it.
	label, include, copts string
	// calls lists the libraries that its host code calls, and onDevice is the one that its kernel calls.
	calls    []*library
	onDevice *library
	rdc      bool
}

func (a *author) pick(choices ...string) string { return choices[a.random.IntN(len(choices))] }

// pickOr picks among the usual choices, and in a tree that is not open also among some that hide things.
func (a *author) pickOr(usual []string, hiding ...string) string {
	if a.open {
		return a.pick(usual...)
	}
	return a.pick(slices.Concat(usual, hiding)...)
}

func handWrittenTree(seed int) files {
	a := &author{random: rand.New(rand.NewPCG(uint64(seed), 1)), root: fmt.Sprint("t", seed), files: files{}, open: seed%2 == 0}
	for i := range 5 {
		lib := &library{id: fmt.Sprintf("t%d_l%d", seed, i), pkg: fmt.Sprintf("%s/l%d", a.root, i)}
		for _, below := range a.libraries {
			if a.random.IntN(2) == 0 {
				lib.calls = append(lib.calls, below)
			}
		}
		if lib.calls != nil && a.random.IntN(2) == 0 {
			lib.onDevice, lib.rdc, lib.calls[0].rdc = lib.calls[0], true, true
		}
		a.libraries = append(a.libraries, lib)
	}
	a.files[a.root+"/BUILD.bazel"] = `config_setting(name = "optimised", values = {"compilation_mode": "opt"}, ` + public + ")\n"
	a.files[a.root+"/defs.bzl"] = `load("@rules_offload//rules:defs.bzl", real = "cuda_library")
def kernels(name, **kwargs):
    real(name = name, srcs = ["k.cu"], hdrs = ["k.cuh"], **kwargs)
def cuda_library(deps = [], **kwargs):
    real(deps = deps, local_defines = ["WRAPPED"], **kwargs)
def copy(name, src):
    native.genrule(name = name, srcs = [src], outs = [src.removesuffix(".in")], cmd = "cp $< $@")
`
	for _, lib := range a.libraries {
		a.writeLibrary(lib)
	}
	a.writeProgram()
	return a.files
}

// uses returns the lines with which code reaches some libraries, the sum of their results, and its rule's attributes.
func (a *author) uses(libraries []*library, extra ...string) (includes, sum, attrs string) {
	deps, copts := extra, ""
	for _, lib := range libraries {
		includes += fmt.Sprintf(a.pickOr([]string{"#include %s\n", "#include %s\n"}, "#define HEADER %s\n#include HEADER\n#undef HEADER\n"), lib.include)
		sum, copts = sum+" + run_"+lib.id+"(n)", copts+lib.copts
		// What another dependency brings may go unlisted.
		if !slices.ContainsFunc(libraries, func(other *library) bool { return slices.Contains(other.calls, lib) }) || a.random.IntN(2) == 0 {
			deps = append(deps, lib.label)
		}
	}
	list := `["` + strings.Join(deps, `", "`) + `"]`
	if deps == nil {
		return includes, sum, a.pick("", "deps = None, ", "deps = [], ")
	}
	list = strings.ReplaceAll(a.pick("LIST", "LIST", "LIST", "[] + LIST", "LIST if True else []", "[d for d in LIST]",
		`select({"//`+a.root+`:optimised": LIST, "//conditions:default": LIST})`), "LIST", list)
	if attrs = "deps = " + list + ", "; copts != "" {
		attrs += "copts = [" + copts + "], "
	}
	return includes, sum, attrs
}

func (a *author) writeLibrary(lib *library) {
	var idle []string
	for _, other := range a.libraries {
		if other.label != "" && !slices.Contains(lib.calls, other) && !other.rdc && a.random.IntN(3) == 0 {
			idle = append(idle, other.label)
		}
	}
	includes, sum, attrs := a.uses(lib.calls, idle...)
	value := "1"
	if lib.onDevice != nil {
		value = "value_" + lib.onDevice.id + "()"
	}
	if lib.rdc {
		attrs += "rdc = True, "
	}
	lib.include, lib.label = `"`+lib.pkg+`/k.cuh"`, "//"+lib.pkg+":k"
	extraHeader := lib.id + ".h"
	switch a.pick("path", "path", "includes", "prefix", "option") {
	case "includes":
		lib.include, attrs = "<"+extraHeader+">", attrs+`includes = ["."], textual_hdrs = ["`+extraHeader+`"], `
	case "prefix":
		lib.include, attrs = `"`+lib.id+`/k.cuh"`, attrs+`include_prefix = "`+lib.id+`", `
	case "option":
		lib.include, lib.copts, attrs = `"`+extraHeader+`"`, `"-I`+lib.pkg+`", `, attrs+`textual_hdrs = ["`+extraHeader+`"], `
	}
	if strings.Contains(lib.include, extraHeader) {
		a.files[lib.pkg+"/"+extraHeader] = "#include \"k.cuh\"\n"
	}
	text := ""
	switch a.pick("direct", "direct", "alias", "umbrella") {
	case "direct":
		attrs += public
	case "alias":
		lib.label, text = "//"+lib.pkg+":api", `alias(name = "api", actual = ":k", `+public+")\n"
	case "umbrella":
		lib.label, text = "//"+lib.pkg+":api", `cc_library(name = "api", deps = [":k"], `+public+")\n"
	}
	source, defs := "k.cu", `load("//`+a.root+`:defs.bzl", `
	usual := `cuda_library(name = "k", srcs = SRCS, hdrs = ["k.cuh"], ` + attrs + ")\n"
	with := func(srcs string) string { return strings.Replace(usual, "SRCS", srcs, 1) }
	switch a.pickOr([]string{"plain", "plain", "plain", "variable", "glob", "below", "loop", "macro", "namesake", "group"}, "generated", "excluded") {
	case "plain":
		text = loadRules + with(`["k.cu"]`) + text
	case "variable":
		text = loadRules + "STEMS = [\"k\"]\n" + with(`[stem + ".cu" for stem in STEMS]`) + text
	case "glob":
		text = loadRules + with(`glob(["*.cu"], exclude = ["broken.cu"])`) + text
		a.files[lib.pkg+"/broken.cu"] = "this does not compile;\n"
	case "below":
		source, text = "impl/k.cu", loadRules+with(`glob(["**/*.cu"])`)+text
	case "loop":
		text = loadRules + "[" + strings.Replace(with(`[name + ".cu"]`), `"k"`, "name", 1) + " for name in [\"k\"]]\n" + text
	case "macro":
		text = defs + "\"kernels\")\nkernels(name = \"k\", " + attrs + ")\n" + text
	case "namesake":
		text = defs + "\"cuda_library\")\n" + with(`["k.cu"]`) + text
	case "generated":
		source, text = "k.cu.in", loadRules+defs+"\"copy\")\ncopy(name = \"copy\", src = \"k.cu.in\")\n"+with(a.pick(`["k.cu"]`, `[":copy"]`))+text
	case "group":
		text = loadRules + "filegroup(name = \"sources\", srcs = [\"k.cu\"])\n" + with(`[":sources"]`) + text
	case "excluded":
		text = loadRules + with(`["k.cu"]`) + text
		a.files[a.root+"/BUILD.bazel"] += "# gazelle:exclude " + path.Base(lib.pkg) + a.pick("", "/k.cu", "/k.cuh") + "\n"
	}
	a.files[lib.pkg+"/BUILD.bazel"] = `load("@rules_cc//cc:defs.bzl", "cc_library")` + "\n" + text
	names := strings.NewReplacer("ID", lib.id, "PKG", lib.pkg, "INCLUDES", includes, "SUM", sum, "VALUE", value)
	a.files[lib.pkg+"/k.cuh"] = names.Replace("#pragma once\nint run_ID(int n);\n#ifdef __CUDACC__\n__device__ int value_ID();\n#endif\n")
	a.files[lib.pkg+"/"+source] = names.Replace(`#include "PKG/k.cuh"
INCLUDES
__device__ int value_ID() { return 2; }
__global__ void kernel_ID(int *out) { *out = VALUE; }
int run_ID(int n) { if (n > 9) kernel_ID<<<1, 1>>>(nullptr); return 0 SUM; }
`)
}

// writeProgram writes one that also has a kernel which nothing names, through alwayslink.
func (a *author) writeProgram() {
	a.files[a.root+"/ops/op.h"] = ""
	a.files[a.root+"/ops/op.cu"] = "__global__ void kernel_registered() {}\n"
	a.files[a.root+"/ops/all.h"] = ""
	a.files[a.root+"/ops/BUILD.bazel"] = loadRules + `cuda_library(name = "op", srcs = ["op.cu"], hdrs = ["op.h"], alwayslink = True, ` + public + `)
cuda_library(name = "all_ops", hdrs = ["all.h"], deps = [":op"], ` + public + ")\n"
	includes, sum, attrs := a.uses(a.libraries[2+a.random.IntN(2):], "//"+a.root+"/ops:"+a.pick("op", "all_ops"))
	kind, source := "offload_binary", "main.cc"
	if a.random.IntN(2) == 0 {
		kind, source = "cuda_binary", "main.cu"
	}
	a.files[a.root+"/app/"+source] = includes + "int main(int n, char **) { return 0" + sum + "; }\n"
	a.files[a.root+"/app/BUILD.bazel"] = fmt.Sprintf("load(\"@rules_offload//rules:defs.bzl\", %q)\n%[1]s(name = \"app\", srcs = [%q], %s)\n", kind, source, attrs)
}

var kernelName = regexp.MustCompile(`STO_ENTRY +(\w+)`)

// TestHandWrittenBuildsStillWork has Bazel analyse many trees and build a few, before Gazelle and after.
// cuobjdump lists the kernels of each program.
func TestHandWrittenBuildsStillWork(t *testing.T) {
	all := files{}
	for seed := range max(analysedSeeds, *builtSeeds) {
		maps.Copy(all, handWrittenTree(seed))
	}
	w := bazeltest.Named(t, "gazelle", "")
	var analyse, build []string
	for seed := range max(analysedSeeds, *builtSeeds) {
		if analyse = append(analyse, fmt.Sprintf("//t%d/...", seed)); seed < *builtSeeds {
			build = analyse
		}
	}
	kernels := func(contents files) files {
		for name, text := range contents {
			w.Write(name, text)
		}
		w.Must(append([]string{"build", "--keep_going", "--nobuild"}, analyse...)...)
		w.Must(append([]string{"build", "--keep_going"}, build...)...)
		found := files{}
		for seed := range *builtSeeds {
			program := fmt.Sprintf("t%d/app/app", seed)
			listing := bazeltest.Tool(t, filepath.Join(testtools.CUDA(t), "bin", "cuobjdump"), "--dump-elf-symbols", w.Bin(program))
			found[program] = strings.Join(slices.Sorted(slices.Values(kernelName.FindAllString(listing, -1))), "\n")
			expect.Contains(t, found[program], "kernel_registered", "_l4")
		}
		return found
	}
	before := kernels(all)
	updated := files{}
	for seed := range max(analysedSeeds, *builtSeeds) {
		// Each is alone, since what is unknown in one would keep Gazelle from changing another.
		tr := newTree(t, handWrittenTree(seed))
		tr.update()
		maps.Copy(updated, tr.buildFiles())
	}
	labels := func(text string) int { return strings.Count(text, `"//t`) }
	var gained, lost int
	for name, text := range updated {
		gained, lost = gained+max(0, labels(text)-labels(all[name])), lost+max(0, labels(all[name])-labels(text))
	}
	if t.Logf("Gazelle added %d dependencies and removed %d", gained, lost); gained == 0 || lost == 0 {
		t.Error("the trees no longer give Gazelle anything to add or to remove")
	}
	compare(t, before, kernels(updated))
}
