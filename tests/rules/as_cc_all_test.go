//go:build all

package rules

import (
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func TestOptionsActAsInCcRulesUnderClang(t *testing.T) {
	w := workspace(t, "as_cc", "per_file")
	w.Must(append([]string{"test", withClang, "//as_cc:all", "//per_file:all"}, perFileCopts...)...)
	oneRuntime(t, w.Bin("as_cc/cuda_threads"))
	expect.Lacks(t, cuobjdump(t, "-sass", w.Bin("as_cc/no_contraction.cubin")), "FFMA")
	expect.Contains(t, w.MustFail("build", withClang, "//as_cc:misspelt"), "-fipa-ptb")
}

func TestHostThreadsFromTheCommandLine(t *testing.T) {
	w := workspace(t, "as_cc")
	w.Must("build", "--copt=-fopenmp", "--linkopt=-fopenmp", "//as_cc:threads_by_flag")
	oneRuntime(t, w.Bin("as_cc/threads_by_flag"))
}

func TestCoverageUnderClang(t *testing.T) { measure(t, []string{withClang}, "cuda", "openmp") }

func TestCoverageOptionsAloneLink(t *testing.T) {
	workspace(t, "covered").Must("build", "--copt=--coverage", "--linkopt=--coverage", "//covered:hip_test")
}

func TestHeadersOfOtherRepositoriesGiveNoWarnings(t *testing.T) {
	w := bazeltest.Named(t, "external", `bazel_dep(name = "other")`+"\n"+`local_path_override(module_name = "other", path = "other")`).Disposable()
	w.Write("other/MODULE.bazel", `module(name = "other")`+"\n"+`bazel_dep(name = "rules_cc", version = "0.1.5")`)
	w.Write("other/BUILD.bazel", `load("@rules_cc//cc:cc_library.bzl", "cc_library")
cc_library(name = "other", hdrs = ["untidy.h"], visibility = ["//visibility:public"])`)
	w.Write("other/untidy.h", "inline void untidy() { int unused; }\n")
	w.Write("user/BUILD.bazel", `load("@rules_offload//rules:defs.bzl", "hip_library")
hip_library(name = "user", srcs = ["user.hip"], copts = ["-Wall", "-Werror"], deps = ["@other"])`)
	w.Write("user/user.hip", "#include \"untidy.h\"\n")
	expect.Contains(t, w.MustFail("build", "//user"), "unused")
	w.Must("build", "--features=external_include_paths", "//user")
}
