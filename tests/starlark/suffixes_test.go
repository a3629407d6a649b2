package starlark

import (
	"slices"
	"strings"
	"testing"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"rules_offload/rules/private/tables"
)

// Bazel crashes on a header that its C++ rules do not know, and users' BUILD files rest on the rest.
func TestSuffixLists(t *testing.T) {
	globals, err := starlark.ExecFileOptions(&syntax.FileOptions{}, &starlark.Thread{}, "suffixes.bzl", tables.Suffixes, nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"HEADER_EXTENSIONS":          "H clh cuh def h h++ hh hpp hxx inc inl ipp tcc tpp",
		"CC_RULES_HEADER_EXTENSIONS": "H h h++ hh hpp hxx inc inl ipp tcc",
		"CC_RULES_SOURCE_EXTENSIONS": "C S c c++ cc cpp cxx s",
		"CPP_EXTENSIONS":             "C c++ cc cpp cxx",
		"CUDA_AND_HIP_EXTENSIONS":    "cu hip",
	} {
		var got []string
		for suffix := range globals[name].(*starlark.List).Elements() {
			got = append(got, string(suffix.(starlark.String)))
		}
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}
