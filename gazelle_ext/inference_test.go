package offload

import (
	"strings"
	"testing"

	"rules_offload/internal/expect"
)

// TestNothingIsLostInSilence holds trees whose builds could pass with code left out, or with the wrong code in.
func TestNothingIsLostInSilence(t *testing.T) {
	const launches = justKernel + "void run() { kernel<<<1, 1>>>(); }\n"
	for _, c := range []struct {
		name  string
		files files
		// says is a part of the output, or "" for none. has and lacks are parts of the root's BUILD file.
		says, has, lacks string
		args             []string
	}{
		{
			name: "a kernel that calls CUB keeps its rdc", has: "rdc = True",
			files: files{"BUILD.bazel": `cuda_binary(name = "a", srcs = ["a.cu"], rdc = True)`, "a.cu": "#include <cub/cub.cuh>\n__global__ void k() { cub::DeviceReduce::Sum(); }\n" + justMain},
		},
		{
			name: "the move from rules_cuda names an rdc that goes", args: []string{"-offload_from=rules_cuda"}, says: "No call across files needs rdc in //:a,", lacks: "rdc",
			files: files{"BUILD.bazel": `load("@rules_cuda//cuda:defs.bzl", "cuda_binary")` + "\n" + `cuda_binary(name = "a", srcs = ["a.cu"], rdc = True)`, "a.cu": justKernel + justMain},
		},
		{
			name: "a mock does not stand in for a library", says: "nothing provides <mpi.h>", lacks: "mock",
			files: files{"a.cu": "#include <mpi.h>\n" + justMain, "tests/mock_mpi/mpi.h": ""},
		},
		{
			name: "HIP's host code over a CUDA library", says: "builds only for GPUs of both vendors",
			files: files{"main.cc": "#include <hip/hip_runtime.h>\nvoid run(); int main() { run(); }", "run.cu": launches},
		},
		{
			name: "CUDA's host code over a library of two back ends", says: "includes CUDA's headers under every back end",
			files: files{"BUILD.bazel": "# gazelle:offload_language *.cu cuda,hip", "main.cc": "#include <cuda_runtime.h>\nvoid run(); int main() { run(); }", "run.cu": launches},
		},
		{
			name: "threads in another folder than the GPU code", has: "-fopenmp",
			files: files{"main.cc": "int main() {\n#pragma omp parallel\n{} }", "gpu/k.cu": justKernel},
		},
		{name: "a macro that needs a value", says: "offload_define BACKEND=VALUE", files: files{"a.cc": "#if BACKEND == 2\n" + justKernel + "#endif\n"}},
		{name: "a target region under a macro", says: "under OFFLOAD (a.cc:2)", files: files{"a.cc": "void f() {\n#ifdef OFFLOAD\n#pragma omp target\n#endif\n{} }"}},
		{
			name: "a header's name is no macro", says: "under ROCM (a.cc:2) is",
			files: files{"a.cc": "#ifdef ROCM\n#if __has_include(<hipfft/hipfft.h>)\n#include <hipfft/hipfft.h>\n#endif\n#endif\n"},
		},
		{
			name: "the other vendor's macro is not asked for", has: "cuda_library",
			files: files{"g.h": "#ifdef HAVE_HIP\n#include <hip/hip_runtime.h>\n#endif\n", "a.cc": `#include "g.h"`, "k.cu": "#include \"g.h\"\n" + justKernel},
		},
		{
			name: "a file that includes a program's sources lacks its headers", says: "all.cc gets no rule", lacks: "all.cc",
			files: files{
				"BUILD.bazel": `cc_binary(name = "a", srcs = ["a.cc", "a.h"], copts = ["-Iinc"], deps = [":l"])` + "\n" + `cc_library(name = "l", hdrs = ["l.h"], deps = ["@other"])`,
				"a.cc":        "#include \"a.h\"\n#include \"l.h\"\n", "a.h": "", "l.h": "", "all.cc": "#include \"a.cc\"\n" + justMain,
			},
		},
		{name: "a program that reaches an #error", says: "hangs on REAL", lacks: "a.cu", files: files{"a.cu": "#ifndef REAL\n#error\n#endif\n" + justMain}},
	} {
		t.Run(c.name, func(t *testing.T) {
			tr := newTree(t, c.files)
			if output := tr.update(c.args...); !strings.Contains(output, c.says) || c.says == "" && output != "" {
				t.Errorf("it should say %q, and says:\n%s", c.says, output)
			}
			if expect.Contains(t, tr.rules(""), c.has); c.lacks != "" {
				expect.Lacks(t, tr.rules(""), c.lacks)
			}
		})
	}
}
