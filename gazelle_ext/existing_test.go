package offload

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/internal/expect"

	"github.com/bazelbuild/bazel-gazelle/rule"
)

const program = "int main() {}"

// TestWorkingBuildFilesAreLeftAlone holds trees that build, and whose BUILD files Gazelle must only format.
func TestWorkingBuildFilesAreLeftAlone(t *testing.T) {
	caller := "#include \"m/m.cuh\"\n__global__ void k() { m(); }"
	maths := files{"m/m.cuh": "__device__ int m();", "m/m.cu": "#include \"m.cuh\"\n__device__ int m() { return 1; }"}
	const mathsRule = `cuda_library(name = "m", srcs = ["m.cu"], hdrs = ["m.cuh"], rdc = True, ` + public + ")"
	for name, parts := range map[string][]files{
		"an include is unresolved": {maths, {
			"m/BUILD.bazel": mathsRule, "p/a.cu": `#include "elsewhere.h"`, "p/BUILD.bazel": `cuda_library(name = "a", srcs = ["a.cu"], deps = ["//m", "@log"])`,
		}},
		"a dependency reaches alwayslink": {{
			"p/op.cu": "", "p/op.h": "", "p/all.h": "", "p/m.cu": program,
			"p/BUILD.bazel": `cuda_library(name = "op", srcs = ["op.cu"], hdrs = ["op.h"], alwayslink = 1)
cuda_library(name = "ops", hdrs = ["all.h"], deps = [":op"])
cuda_binary(name = "m", srcs = ["m.cu"], deps = [":ops"])`,
		}},
		"libraries with other options need each other": {{
			"p/a.h": "", "p/b.h": "", "p/a.cu": `#include "b.h"`, "p/b.cu": `#include "a.h"`,
			"p/BUILD.bazel": `cuda_library(name = "a", srcs = ["a.cu"], hdrs = ["a.h"], only_archs = ["sm_90"], deps = [":b"])
cuda_library(name = "b", srcs = ["b.cu"], hdrs = ["b.h"])`,
		}},
		"a shared library's headers are used": {{
			"p/a.h": "", "p/a.cu": "", "p/m.cu": "#include \"a.h\"\n" + program,
			"p/BUILD.bazel": `offload_shared_library(name = "plugin", srcs = ["a.cu"], hdrs = ["a.h"], language = "cuda")
cuda_binary(name = "m", srcs = ["m.cu"], deps = [":plugin.lib"])`,
		}},
		"a macro makes a source that may call device code": {maths, {
			"m/BUILD.bazel": mathsRule, "p/gen.bzl": "def gen(name):\n    native.genrule(name = name, outs = [name + \".cu\"], cmd = \"\")",
			"p/BUILD.bazel": "load(\":gen.bzl\", \"gen\")\ngen(\"made\")\ncuda_library(name = \"a\", srcs = [\"made.cu\"], rdc = True, deps = [\"//m\"])",
		}},
		"a macro of another repository makes a source": {{
			"p/BUILD.bazel": "load(\"@far//:gen.bzl\", \"gen\")\ngen(name = \"g\")\ncuda_library(name = \"a\", srcs = [\"made.cu\"])",
		}},
		"a comprehension and a variable make the targets": {{
			"p/a.cu": program, "p/b.cu": "",
			"p/BUILD.bazel": "NAME = \"b\"\n[cuda_binary(name = n, srcs = [n + \".cu\"]) for n in [\"a\"]]\ncuda_library(name = NAME, srcs = [NAME + \".cu\"])",
		}},
		"a BUILD file cannot be evaluated": {{"p/a.cu": "", "p/sub/b.cu": "", "p/BUILD.bazel": `fail("no")`}},
		"a folder and a file are excluded": {maths, {
			"BUILD.bazel": "# gazelle:exclude m\n# gazelle:exclude p/b.cu", "m/BUILD.bazel": mathsRule, "p/a.cu": caller, "p/b.cu": "",
			"p/BUILD.bazel": `cuda_library(name = "a", srcs = ["a.cu", "b.cu"], rdc = True, deps = ["//m"])`,
		}},
		"an alias hides a library": {{
			"l/l.h": "", "l/BUILD.bazel": `cc_library(name = "impl", hdrs = ["l.h"])` + "\n" + `alias(name = "l", actual = ":impl", ` + public + ")",
			"p/a.cu": `#include "l/l.h"`, "p/BUILD.bazel": `cuda_library(name = "a", srcs = ["a.cu"], deps = ["//l"])`,
		}},
		"the tree has its own CUB": {{
			"cub/cub/cub.cuh": "", "cub/BUILD.bazel": `cuda_library(name = "cub", hdrs = ["cub/cub.cuh"], includes = ["."], ` + public + ")",
			"p/a.cu": "#include <cub/cub.cuh>", "p/BUILD.bazel": `cuda_library(name = "a", srcs = ["a.cu"], deps = ["//cub"])`,
		}},
		"deps are an expression, or None": {{
			"p/a.cu": `#include "b.h"`, "p/b.h": "",
			"p/BUILD.bazel": `cuda_library(name = "a", srcs = ["a.cu"], deps = [":b"] if True else [])` + "\n" + `cuda_library(name = "b", hdrs = ["b.h"], deps = None)`,
		}},
		"a glob in data reaches a subfolder": {{
			"p/m.cc": program, "p/kernels/k.cl": "kernel void k() {}", "p/BUILD.bazel": `cc_binary(name = "m", srcs = ["m.cc"], data = glob(["kernels/*.cl"]))`,
		}},
		"a macro has a rule's name": {{
			"p/my.bzl": "def cuda_library(name, srcs):\n    native.cc_library(name = name, srcs = srcs)", "p/a.cc": "#include <nvrtc.h>",
			"p/BUILD.bazel": "load(\":my.bzl\", \"cuda_library\")\ncuda_library(name = \"a\", srcs = [\"a.cc\"])",
		}},
		"a rule is loaded for a table": {{
			"p/a.cu": "", "p/BUILD.bazel": loadRules + `[rule(name = "a", srcs = ["a.cu"]) for rule in (cuda_library,)]`,
		}},
		"a private dependency has a define for a header": {{
			"p/config.h": "", "p/a.h": "#if HAVE_CONFIG\n#include \"config.h\"\n#endif", "p/a.cc": `#include "a.h"`,
			"p/BUILD.bazel": `cc_library(name = "config", hdrs = ["config.h"], defines = ["HAVE_CONFIG"])
cc_library(name = "a", srcs = ["a.cc"], hdrs = ["a.h"], implementation_deps = [":config"])`,
		}},
		"a dependency is in a list and in a select": {{
			"p/a.h": "", "p/m.cc": "#include \"a.h\"\n" + program,
			"p/BUILD.bazel": `cc_library(name = "a", hdrs = ["a.h"])
cc_binary(name = "m", srcs = ["m.cc"], deps = [":a"] + select({":windows": [":a"], "//conditions:default": []}))`,
		}},
		"a select chooses between two libraries of one header": {{
			"p/end.h": "", "p/cpu.cc": "", "p/gpu.cu": "", "p/run.h": "", "p/m.cc": "#include \"run.h\"\n#include \"end.h\"\n" + program,
			"p/BUILD.bazel": `cc_library(name = "cpu", srcs = ["cpu.cc"], hdrs = ["end.h"])
cuda_library(name = "gpu", srcs = ["gpu.cu"], hdrs = ["end.h"])
cc_library(name = "run", hdrs = ["run.h"], deps = select({":on": [":gpu"], "//conditions:default": [":cpu"]}))
cc_binary(name = "m", srcs = ["m.cc"], deps = [":run"])`,
		}},
		"a BUILD file is for another repository": {{
			"repos.bzl": `archive(build_file = "//p:BUILD.bazel")`, "p/BUILD.bazel": `cc_library(name = "x", hdrs = ["include/x.h"])`,
		}},
		"rdc is needed with no call by name": {{
			"p/a.cu": "inline __device__ int count;\n" + program, "q/b.cu": "#ifndef __CUDACC_RDC__\n#error no\n#endif\n" + program,
			"p/BUILD.bazel": `cuda_binary(name = "a", srcs = ["a.cu"], rdc = True)`, "q/BUILD.bazel": `cuda_binary(name = "b", srcs = ["b.cu"], rdc = True)`,
		}},
		"the tree has stand-ins for the toolkit's headers": {{
			"s/cuda_runtime.h": "", "s/cub/cub.cuh": "", "p/a.cu": "#include <cuda_runtime.h>\n#include <cub/cub.cuh>",
			"s/BUILD.bazel": `cc_library(name = "s", hdrs = ["cuda_runtime.h", "cub/cub.cuh"], includes = ["."], ` + public + ")",
			"p/BUILD.bazel": `cuda_library(name = "a", srcs = ["a.cu"], deps = ["@rules_offload//rules/libs:cub"])`,
		}},
		"a library replaces the allocator, or has a comment to keep it": {{
			"p/n.h": "", "p/n.cc": "void *operator new(unsigned long) { return 0; }", "p/k.h": "", "p/m.cc": program,
			"p/BUILD.bazel": `cc_library(name = "n", srcs = ["n.cc"], hdrs = ["n.h"])
cc_library(name = "k", hdrs = ["k.h"])
cc_binary(name = "m", srcs = ["m.cc"], deps = [
    ":k",  # cleaner: keep
    ":n",
])`,
		}},
		"a C++ program has a target region": {{
			"p/m.cc": "int main() {\n#pragma omp target\n{}\n}", "p/BUILD.bazel": `cc_binary(name = "m", srcs = ["m.cc"])`,
		}},
		"sources were left out for a reason": {{
			"p/a.cc": "", "p/old.cc": "", "p/neon.cc": "#include <arm_neon.h>", "p/stops.cc": "#ifndef VERSION\n#error no\n#endif",
			"p/include/time.h": "", "p/include/a.h": "", "p/demo.cc": "#include \"a.h\"\n" + program,
			"p/BUILD.bazel": "cc_library(name = \"p\", hdrs = [\"include/a.h\", \"include/time.h\"], srcs = [\n\"a.cc\",\n# \"old.cc\",\n])",
		}},
		"a folder with no rules has a source that reaches an error": {{
			"p/a.h": "", "p/BUILD.bazel": `cc_library(name = "p", hdrs = ["a.h"], ` + public + ")",
			"check/m.cc": "#include \"p/a.h\"\n#ifndef INSTALLED\n#error no\n#endif\n" + program,
		}},
		"a source that cannot be built was left out": {{
			"p/a.cc": "", "p/windows.h": "#include <d3d12.h>", "p/windows.cc": `#include "windows.h"`, "p/BUILD.bazel": `cc_library(name = "p", srcs = ["a.cc"])`,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			tr := newTree(t, nil)
			for _, part := range parts {
				tr.write(part)
			}
			want := files{}
			for name, text := range tr.buildFiles() {
				f, err := rule.LoadData(name, "", []byte(text))
				expect.NoError(t, err)
				want[name] = string(f.Format())
			}
			tr.write(want).update()
			compare(t, want, tr.buildFiles())
		})
	}
}

func TestNamesAloneDoNotDecide(t *testing.T) {
	tr := newTree(t, files{
		"test/a_test.h": "", "test/a_test.cc": "#include \"a_test.h\"\n" + program, "test/b_test.cc": "#include \"a_test.h\"\n" + program,
		"plain/contest.cc": "int contest() { return 0; }", "upper/F.CPP": "int f() { return 0; }",
		"größe/g.h": "", "user/u.cc": `#include "größe/g.h"`,
	})
	tr.update()
	expect.Contains(t, tr.rules("test"), `cc_test(name = "a_test"`, `cc_test(name = "b_test"`)
	expect.Contains(t, tr.rules("plain"), `cc_library(name = "plain", srcs = ["contest.cc"]`)
	expect.Contains(t, tr.rules("upper"), `offload_library(name = "F", srcs = ["F.CPP"]`)
	expect.Contains(t, tr.rules("")+tr.rules("user"), `hdrs = ["größe/g.h"]`, `"//:g"`)
}

func TestFailedWriteLeavesEveryFileWhole(t *testing.T) {
	tr := newTree(t, files{"a/a.cu": "", "p/b.cu": "", "p/BUILD.bazel": strings.Repeat("# a long comment\n", 200)})
	before := tr.buildFiles()
	// The limit is on the size of a file, in blocks of 512 bytes. It fails a write as a full disk does.
	command := exec.Command("sh", "-c", `ulimit -f 2; trap "" XFSZ; exec "$0"`, tr.program)
	command.Dir = tr.dir
	output, err := command.CombinedOutput()
	if err == nil {
		t.Error("the run succeeded")
	}
	expect.Contains(t, string(output), "p/BUILD.bazel cannot be written: file too large", "No BUILD file was changed.")
	compare(t, before, tr.buildFiles())
	if left, _ := filepath.Glob(tr.path("*/BUILD.bazel?*")); left != nil {
		t.Errorf("%v are left", left)
	}
}

func TestWriteKeepsALinkAndItsMode(t *testing.T) {
	tr := newTree(t, files{"p/a.cu": "", "real.txt": "# mine\n"})
	expect.NoError(t, os.Chmod(tr.path("real.txt"), 0o640))
	expect.NoError(t, os.Symlink("../real.txt", tr.path("p/BUILD.bazel")))
	tr.update()
	expect.Contains(t, tr.rules("p"), "# mine", "a.cu")
	link, err := os.Lstat(tr.path("p/BUILD.bazel"))
	expect.NoError(t, err)
	real, err := os.Stat(tr.path("real.txt"))
	expect.NoError(t, err)
	if link.Mode().IsRegular() || real.Mode() != 0o640 {
		t.Errorf("the link is %v, and its file %v", link.Mode(), real.Mode())
	}
}

func TestSharedBuildFileIsLeftAlone(t *testing.T) {
	tr := newTree(t, files{"a/a.cu": "", "b/b.cu": "", "a/BUILD.bazel": `filegroup(name="f")`})
	expect.NoError(t, os.Symlink("../a/BUILD.bazel", tr.path("b/BUILD.bazel")))
	tr.update()
	expect.Lacks(t, tr.rules("a"), ".cu")
}

func TestContinuedLineOfCRLFFileStaysContinued(t *testing.T) {
	tr := newTree(t, files{"p/BUILD.bazel": "genrule(name = \"g\", cmd = \"\"\"echo a \\\r\n b\"\"\")\r\n"})
	tr.update()
	expect.Contains(t, tr.buildFiles()["p/BUILD.bazel"], "echo a \\\n b")
}

func TestRemovedRuleThatIsStillNamedIsReported(t *testing.T) {
	tr := newTree(t, files{"p/BUILD.bazel": `cc_library(name = "old", srcs = ["old.cc"])` + "\n" + `alias(name = "a", actual = ":old")`})
	expect.Contains(t, tr.update(), "//p:old goes with its files, but //p:a names it")
}

func TestWarningsFitAScreen(t *testing.T) {
	sources := files{}
	for _, a := range "abcdefghij" {
		for _, b := range "abcdefghij" {
			sources["p/"+string(a)+string(b)+".cu"] = "#include \"lost/same.h\"\n#include \"" + string(a) + string(b) + "/own.h\""
		}
	}
	tr := newTree(t, sources)
	summary := tr.update()
	expect.Contains(t, summary, "(the same for 99 more)", "-offload_warnings=all prints them")
	if lines := strings.Count(summary, "\n"); lines > 40 {
		t.Errorf("%d lines of warnings", lines)
	}
	if count := strings.Count(tr.update("-offload_warnings=all"), "nothing provides"); count != 200 {
		t.Errorf("%d warnings in all", count)
	}
}

func TestLoadsAreWrittenWithNoIndex(t *testing.T) {
	tr := newTree(t, files{"p/a.cu": ""})
	tr.update("-index=false")
	expect.Contains(t, tr.rules("p"), `load("@rules_offload//rules:defs.bzl", "cuda_library")`)
}
