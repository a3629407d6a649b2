package offload

import (
	"strings"
	"testing"

	"rules_offload/internal/expect"
)

func TestGeneratedSourcesGetRules(t *testing.T) {
	const (
		script    = `genrule(name = "gen", outs = ["made.cu"], cmd = "touch $@", visibility = ["//visibility:public"])` + "\n"
		loads     = `load("@rules_offload//rules:defs.bzl", "configure_file", "cuda_library", "offload_instances")` + "\n"
		instances = `offload_instances(name = "fills", template = "fill.cu.in", parameters = {"T": ["int", "float"]})` + "\n"
		template  = "#include \"lib/fill.cuh\"\ntemplate __global__ void fill<@T@>(@T@*);\n"
		header    = "template <class T> __global__ void fill(T*) {}\n"
	)
	for _, c := range []struct {
		name  string
		files files
		// says is a part of the output, or "" for none. has holds parts of the root's BUILD file, or is nil if that gets no rule.
		says string
		has  []string
	}{
		{"from a script", files{"BUILD.bazel": script}, "made.cu is generated", []string{`cuda_library(name = "made", srcs = ["made.cu"]`}},
		{
			"from a template", files{"BUILD.bazel": loads + `configure_file(name = "c", template = "k.in", out = "k.hip")`, "k.in": template, "lib/fill.cuh": header},
			"", []string{`hip_library(name = "k", srcs = ["k.hip"]`, `"//lib`},
		},
		{"instances", files{"BUILD.bazel": loads + instances, "fill.cu.in": template, "lib/fill.cuh": header}, "", []string{`cuda_library(`, `srcs = [":fills"]`, `"//lib`}},
		{"not C++", files{"BUILD.bazel": strings.Replace(script, "made.cu", "made.cc", 1)}, "", nil},
		{"not if it is included", files{"BUILD.bazel": script, "a/a.cu": `#include "made.cu"`}, "List it in the hdrs", nil},
		{"not if another package lists it", files{"BUILD.bazel": script, "a/BUILD.bazel": loads + `cuda_library(name = "a", srcs = ["//:made.cu"])`}, "", nil},
		{"not if a rule lists its maker", files{"BUILD.bazel": script, "a/BUILD.bazel": loads + `cuda_library(name = "a", srcs = ["//:gen"])`}, "", nil},
		{"not if it is data", files{"BUILD.bazel": script + `filegroup(name = "f", data = [":gen"])`}, "", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			tr := newTree(t, c.files)
			if output := tr.update(); !strings.Contains(output, c.says) || c.says == "" && output != "" {
				t.Errorf("it should say %q, and says:\n%s", c.says, output)
			}
			first := tr.rules("")
			if expect.Contains(t, first, c.has...); c.has == nil {
				expect.Lacks(t, first, "_library(")
			}
			if output := tr.update(); output != "" && c.has != nil || tr.rules("") != first {
				t.Errorf("a second run says %q, and writes:\n%s", output, tr.rules(""))
			}
		})
	}
}
