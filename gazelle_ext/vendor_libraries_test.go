package offload

import (
	"testing"

	"rules_offload/internal/expect"
)

func TestLibrariesThatAProjectMayHaveItsOwnCopyOf(t *testing.T) {
	const (
		libs   = "@rules_offload//rules/libs:"
		kernel = "__global__ void k() {}\n"
		nccl   = "#include <nccl.h>\n" + kernel
	)
	with := func(dep string) string {
		return `load("@rules_offload//rules:defs.bzl", "cuda_library")` + "\n" + `cuda_library(name = "a", srcs = ["a.cu"], deps = ["` + dep + `"])`
	}
	for _, c := range []struct {
		name       string
		files      files
		has, lacks []string
	}{
		{
			"each from its header",
			files{"a/a.cu": "#include <cudnn.h>\n#include \"cupti.h\"\n#include <nvml.h>\n#include <nppi.h>\n#include <nvjpeg.h>\n#include <cufile.h>\n" +
				"#include <cutensor.h>\n#include <cute/tensor.hpp>\n#include <cuda_profiler_api.h>\n" + nccl},
			[]string{libs + "cudnn", libs + "cupti", libs + "nvml", libs + "npp", libs + "nvjpeg", libs + "cufile", libs + "cutensor", libs + "cutlass", libs + "nccl"},
			[]string{"rdc", "profiler"},
		},
		{"the profiler's in plain C++", files{"a/a.cc": "#include <cuda_profiler_api.h>\n"}, []string{libs + "cuda_profiler_api"}, nil},
		{"NVSHMEM needs rdc", files{"a/a.cu": "#include <nvshmem.h>\n" + kernel}, []string{libs + "nvshmem", "rdc = True"}, nil},
		{
			"a copy in the tree", files{"a/a.cu": "#include <cutlass/cutlass.h>\n" + kernel, "third_party/cutlass/include/cutlass/cutlass.h": "#pragma once\n"},
			[]string{"//third_party/cutlass/include"}, []string{libs},
		},
		{
			"an optional part whose library is missing",
			files{
				"a/a.cu":  "#ifdef WITH_B\n#include \"b/b.h\"\n#endif\n#ifdef WITH_C\n#include \"c/c.h\"\n#endif\n" + kernel,
				"b/b.h":   "void b();\n",
				"b/b.cpp": "#include <cudnn_frontend.h>\n#include \"b/b.h\"\nvoid b() {}\n",
				"c/c.h":   "void c();\n",
			},
			[]string{`"//c"`}, []string{`"//b"`},
		},
		{"a stub for tests is no copy", files{"a/a.cu": nccl, "tests/stubs/nccl.h": "#pragma once\n"}, []string{libs + "nccl"}, []string{"stubs"}},
		{"a copy in another repository", files{"a/a.cu": nccl, "a/BUILD.bazel": with("@nccl_archive//:lib")}, []string{"@nccl_archive"}, []string{libs}},
		{
			"an imported copy", files{"a/a.cu": nccl, "a/BUILD.bazel": with("//b"), "b/BUILD.bazel": `cc_import(name = "b", hdrs = ["@sdk//:headers"], shared_library = "@sdk//:so")`},
			[]string{`"//b"`}, []string{libs},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			tr := newTree(t, c.files)
			tr.update()
			first := tr.rules("a")
			expect.Contains(t, first, c.has...)
			expect.Lacks(t, first, c.lacks...)
			if tr.update(); tr.rules("a") != first {
				t.Errorf("a second run writes:\n%s", tr.rules("a"))
			}
		})
	}
}
