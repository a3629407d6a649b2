package opencl

import (
	"fmt"
	"strings"
	"testing"

	"rules_offload/internal/expect"
)

const (
	callsMissing = "int missing(int);\nkernel void run(global int* p) { *p = missing(1); }\n"
	valid        = "kernel void run(global int* p) { *p = 1; }\n"
	undefined    = "undefined OpenCL symbol missing"
	addDeps      = "Add the opencl_library that defines it to deps"
)

// Each fault is a package with the target :bad, whose source is k.cl.
var faults = []struct {
	name, source, attrs string
	want                []string
}{
	{"syntax", "\nkernel void run() { int x = ; }", ``, []string{"k.cl:2:29: error: expected expression"}},
	{"syntax_in_source", "\nkernel void run() { int x = ; }", `formats = ["source"]`, []string{"k.cl:2:29: error: expected expression"}},
	{"undefined", callsMissing, ``, []string{undefined, "needed by   //faults/undefined:bad (k.cl)", addDeps}},
	{"undefined_in_source", callsMissing, `formats = ["source"]`, []string{undefined, addDeps}},
	{"undefined_in_ptx", callsMissing, `formats = ["ptx"]`, []string{undefined, addDeps}},
	{"undefined_in_hsaco", callsMissing, `formats = ["hsaco"]`, []string{undefined, addDeps}},
	{"undefined_in_cpp", callsMissing, `std = "CLC++2021", formats = ["source"]`, []string{undefined + "(int)", addDeps}},
	{"undefined_variable", "extern constant int missing;\nkernel void run(global int* p) { *p = missing; }", ``, []string{undefined}},
	{"undefined_kernel", "kernel void missing(int);\nkernel void run() { missing(1); }", ``, []string{undefined, addDeps}},
	{"duplicate", "constant long kSteps[2] = {1, 2};", `deps = ["//opencl/helper"]`, []string{"duplicate OpenCL symbol kSteps", "//opencl/helper:helper (helper.cl)", "make it static"}},
	{"builtin_in_spirv", "kernel void run(global double* p, long x) { *p = convert_double_rtz(x); }", ``, []string{"convert_double_rtz(long) is not available in the format spirv", `formats = ["source"]`}},
	{"builtin_in_ptx", `kernel void run(int x) { printf("%d", x); }`, `formats = ["ptx"]`, []string{"printf is not available in the format ptx"}},
	{"undeclared_header", "#include \"opencl/helper/private.clh\"\n", `formats = ["source"]`, []string{"k.cl:1:10: fatal error: 'opencl/helper/private.clh' file not found"}},
}

func TestFaultsFailTheBuild(t *testing.T) {
	w := workspace(t)
	for _, fault := range faults {
		w.Write("faults/"+fault.name+"/k.cl", fault.source)
		w.Write("faults/"+fault.name+"/BUILD.bazel", fmt.Sprintf("load(\"@rules_offload//rules:defs.bzl\", \"opencl_program\")\nopencl_program(name = \"bad\", srcs = [\"k.cl\"], %s)\n", fault.attrs))
	}
	for _, fault := range faults {
		t.Run(fault.name, func(t *testing.T) {
			label := "//faults/" + fault.name + ":bad"
			result := w.Run("build", label)
			if result.Status == 0 {
				t.Fatal("the build succeeded")
			}
			expect.Contains(t, result.Output, append(fault.want, label)...)
		})
	}
}

func TestLibraryIsCheckedAlone(t *testing.T) {
	w := workspace(t)
	w.Write("opencl/helper/helper.cl", "int f() { return undeclared(); }")
	expect.Contains(t, w.MustFail("build", "//opencl/helper"), "helper.cl:1:18: error", "undeclared")
}

func TestUntidySourcesGiveTheSameBytes(t *testing.T) {
	w := workspace(t)
	outputs := func() string {
		w.Must("build", "//opencl:squares")
		return expect.File(t, w.Bin("opencl/squares.spv")) + expect.File(t, w.Bin("opencl/squares.inlined.cl"))
	}
	want := outputs()
	for _, name := range []string{"opencl/squares.cl", "opencl/helper/include/helper.h", "opencl/helper/private.clh"} {
		w.Write(name, "\ufeff"+strings.ReplaceAll(expect.File(t, w.Path(name)), "\n", "\r\n"))
	}
	if outputs() != want {
		t.Error("a byte order mark and CRLF changed the outputs")
	}
}
