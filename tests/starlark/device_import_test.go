package starlark

import (
	"strings"
	"testing"
)

func TestLanguageAndVendorOfAnImport(t *testing.T) {
	eval := evaluator(t)
	for _, c := range []struct{ language, vendor, compiler, problem string }{
		{"cuda", "", "cuda_compiler", ""},
		{"cuda", "nvidia", "cuda_compiler", ""},
		{"hip", "", "hip_compiler", ""},
		{"hip", "amd", "clang_hip", ""},
		{"hip", "nvidia", "cuda_compiler", ""},
		{"openmp", "", "openmp_compiler", ""},
		{"openmp", "openmp", "openmp_compiler", ""},
		{"", "amd", "clang_hip", ""},
		{"", "nvidia", "cuda_compiler", ""},
		{"", "openmp", "openmp_compiler", ""},
		{"", "", "None", "say what the archive was compiled from"},
		{"cuda", "amd", "None", "contradicts"},
		{"cuda", "openmp", "None", "contradicts"},
		{"hip", "openmp", "None", "contradicts"},
		{"openmp", "amd", "None", "takes no vendor"},
		{"openmp", "nvidia", "None", "takes no vendor"},
	} {
		compiler, problem := eval(`_tool("compiler", %q, %q)`, c.language, c.vendor), eval(`language_problem(%q, %q)`, c.language, c.vendor)
		if !strings.Contains(compiler, c.compiler) || !strings.Contains(problem, c.problem) || (problem == "") != (c.problem == "") {
			t.Errorf("%+v: got %s and %q", c, compiler, problem)
		}
	}
}
