package libs

import (
	"strings"
	"testing"

	"rules_offload/rules/private/toolkits/catalogue"
)

func TestChoose(t *testing.T) {
	c, err := Load(catalogue.Source)
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range [][4]string{
		// header, toolkit, call, library
		{"cublas_v2.h", "", "", "cublas"},
		{"cuda/std/atomic", "cuda", "", "cuda_runtime"},
		{"thrust/sort.h", "cuda", "", "cuda_thrust"},
		{"thrust/sort.h", "rocm", "", "rocthrust"},
		{"cuda.h", "cuda", "cuInit", "cuda_driver"},
		{"cuda.h", "cuda", "cudaMalloc", "cuda_headers"},
		{"my/cublas_v2.h", "cuda", "", ""},
	} {
		got := ""
		if lib := Choose(c.Providers(row[0]), row[1], []string{row[2]}); lib != nil {
			got = lib.Name
		}
		if got != row[3] {
			t.Errorf("%q gives %q", row, got)
		}
	}
}

func TestBadCatalogue(t *testing.T) {
	for source, want := range map[string]string{
		"LIBRARIES = {":         "catalogue.bzl:1",
		"LIBRARIES = []":        "no dict called LIBRARIES",
		`LIBRARIES = {"a": {}}`: `"a" has no headers`,
		`LIBRARIES = {"a": {"headers": ["a.h"], "call_pattern": "("}}`: `call_pattern of "a"`,
	} {
		if _, err := Load(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}
