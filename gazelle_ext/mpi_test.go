package offload

import (
	"maps"
	"testing"
	"testing/fstest"

	"rules_offload/internal/expect"
)

const mpiLines = `offload = use_extension("@rules_offload//rules:extensions.bzl", "offload")` + "\noffload.mpi()\n"

func TestMPI(t *testing.T) {
	const label, source = "@rules_offload//rules/libs:mpi", "#include <mpi.h>\n" + justKernel + justMain
	program := func(attributes string) string {
		return `load("@rules_offload//rules:defs.bzl", "cuda_binary")` + "\n" + `cuda_binary(name = "a", srcs = ["a.cu"], ` + attributes + `)`
	}
	for _, c := range []struct {
		name, has, lacks, says string
		files                  files
	}{
		{name: "a new rule", has: label},
		{name: "a rule that lacks it", has: label, files: files{"a/BUILD.bazel": program("")}},
		{name: "Open MPI's extensions", has: label, files: files{"a/a.cu": "#include <mpi-ext.h>\n" + justKernel}},
		{name: "a mock is no copy", has: label, lacks: "mock", files: files{"tests/mock_mpi/mpi.h": ""}},
		{name: "no MPI is chosen", lacks: label, says: "add offload.mpi() to MODULE.bazel", files: files{"MODULE.bazel": "# offload.mpi()"}},
		{name: "the tree's own", has: "//serial/include", lacks: label, files: files{"serial/include/mpi.h": "#pragma once\n"}},
		{name: "a directive", has: "@site//:mpi", lacks: label, files: files{"BUILD.bazel": "# gazelle:resolve cc mpi.h @site//:mpi"}},
		{name: "another repository's", has: "@openmpi", lacks: label, files: files{"a/BUILD.bazel": program(`deps = ["@openmpi"]`)}},
		{name: "linked by an option", has: "-lmpich", lacks: label, files: files{"a/BUILD.bazel": program(`linkopts = ["-lmpich"]`)}},
		{
			name: "linked by a library's option", has: "//system", lacks: label,
			files: files{"a/BUILD.bazel": program(`deps = ["//system"]`), "system/BUILD.bazel": `cc_library(name = "system", linkopts = ["-lmpi"])`},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			all := files{"MODULE.bazel": mpiLines, "a/a.cu": source}
			maps.Copy(all, c.files)
			tr := newTree(t, all)
			expect.Contains(t, tr.update(), c.says)
			first := tr.rules("a")
			if expect.Contains(t, first, c.has); c.lacks != "" {
				expect.Lacks(t, first, c.lacks)
			}
			if tr.update(); tr.rules("a") != first {
				t.Errorf("a second run writes:\n%s", tr.rules("a"))
			}
		})
	}
}

func TestWhereMPIIsChosen(t *testing.T) {
	for _, c := range []struct {
		file, text string
		want       bool
	}{
		{"MODULE.bazel", `gpu = use_extension("@ro//rules:extensions.bzl", "offload"); gpu.mpi(wrapper = "cc")`, true},
		{"MODULE.bazel", `include("//site:mpi.MODULE.bazel")`, true},
		{"MODULE.bazel", `include("//:MODULE.bazel")`, false},
		{"MODULE.bazel", "offload.mpi(", false},
		{"WORKSPACE", "offload_toolkits(mpi = {})", true},
		{"WORKSPACE.bazel", "offload_toolkits(mpi = None)", false},
		{"WORKSPACE.bazel", "offload_toolkits()", false},
	} {
		if got := choosesMPI(fstest.MapFS{c.file: {Data: []byte(c.text)}, "site/mpi.MODULE.bazel": {Data: []byte(mpiLines)}}); got != c.want {
			t.Errorf("%s with %s: got %v", c.file, c.text, got)
		}
	}
}
