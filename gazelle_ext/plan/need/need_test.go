package need_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "rules_offload/gazelle_ext/internal/plantest"
	"rules_offload/gazelle_ext/plan/need"
)

// needsOfA spells what the target named a needs. "?" marks a conditional need, and "??" a possible one.
func needsOfA(r *Run) (all []string) {
	var needs *need.Needs
	for _, t := range r.Needs.Targets {
		if t.Name == "a" {
			needs = r.Needs.Of(t)
		}
	}
	kinds := [...]string{need.Header: "header", need.Symbol: "symbol", need.Vendor: "vendor", need.Named: "named", need.Proto: "proto"}
	marks := [...]string{need.Conditional: "?", need.Possible: "??"}
	for _, n := range needs.List {
		if n.Kind == need.Vendor && n.Strength == need.Possible { // each include of a vendor's header has one
			continue
		}
		text := kinds[n.Kind] + marks[n.Strength] + " " + n.Library
		for _, t := range n.Providers {
			text += t.Name + " "
		}
		all = append(all, strings.TrimSpace(text)+Flags(map[string]bool{"public": n.Public && n.Kind == need.Header, "contested": n.Contested}))
	}
	for _, inc := range needs.Unresolved {
		all = append(all, "unresolved "+inc.Path)
	}
	for _, call := range needs.DeviceCalls {
		all = append(all, fmt.Sprint("device ", call.Name, Flags(map[string]bool{"always": call.Always(), "undefined": call.To == nil})))
	}
	return slices.Concat(all, strings.Fields(Flags(map[string]bool{"partial": needs.Partial})), Causes(r.Needs.Warnings))
}

func TestHeadersAndVendorLibraries(t *testing.T) {
	a := func(code string) Input { return Of(Files{"a.cu": code, "b.h": ""}) }
	b := Include("b.h")
	Check(t, Need, needsOfA, []Case{
		{"from a source", a(b), "header b"},
		{"from a header", Of(Files{"a.cuh": b, "b.h": ""}), "header b public"},
		{"not what a header of another includes", a(b).With(Files{"b.h": Include("c.h"), "c.h": ""}), "header b"},
		{"under a macro that nothing sets", a(IfDefined("X", b)), "header? b"},
		{"for another system", a(IfDefined("_WIN32", b)), "header?? b"},
		{"first a library that exports it", a(b).Build("cc_library x srcs=['b.h']", "cc_library y b.h"), "header y x"},
		{"first one that is not testonly", a(b).Build("cc_library x b.h testonly=True", "cc_library y b.h"), "header y x"},
		{"first one in its language", a(b).Build("hip_library x b.h", "cuda_library y b.h"), "header y x"},
		{"two files of the name", a(Include("c.h")).With(Files{"x/include/c.h": "", "y/include/c.h": ""}), "header include; !Ambiguous"},
		{"nothing provides it", a(Include("x.h", "<vector>")), "unresolved x.h"},
		{"only a program has it", a(b).Build("# keep", "cc_binary p b.h"), "unresolved b.h"},
		{"protocol buffer", a(Include("m.pb.h")).With(Files{"m.proto": ""}), "proto"},
		{"vendor library", a(Include("<cublas_v2.h>")), "vendor cublas"},
		{"the language's own runtime", a(Include("<cuda_runtime.h>")), ""},
		{"the runtime from C++", Of(Files{"a.cc": Include("<cuda_runtime.h>")}), "vendor cuda_runtime"},
		{"the driver, if it is called", a(Include("<cuda.h>") + "void f() { cuInit(0); }"), "vendor cuda_driver"},
		{"and not otherwise", a(Include("<cuda.h>")), ""},
		{"what a header always needs is its own", a(b).With(Files{"b.h": Include("<cublas_v2.h>")}), "header b"},
		{"what it may need is its user's", a(b).With(Files{"b.h": IfDefined("__CUDACC__", Include("<cublas_v2.h>"))}), "header b; vendor cublas"},
		{"prebuilt code", a("").With(Files{"x.a": ""}).Build("cuda_library a a.cu x.a"), "partial"},
	})
}

func TestSymbols(t *testing.T) {
	const host, device = "int f() { return 1; }\n", "__device__ int f() { return 1; }\n"
	calls := Of(Files{"a.cu": "int f(); int g() { return f(); }"})
	onDevice := func(caller string) Input {
		return Of(Files{"a.cu": "__device__ int f(); " + caller + " void g() { f(); }", "b.cu": device})
	}
	Check(t, Need, needsOfA, []Case{
		{"one definition", calls.With(Files{"b.cc": host}), "symbol b"},
		{"another arity", calls.With(Files{"b.cc": "int f(int) { return 1; }"}), ""},
		{"a static one", calls.With(Files{"b.cc": "static " + host}), ""},
		{"the other vendor's", calls.With(Files{"b.hip": host}), ""},
		{"a program's", calls.With(Files{"b.cu": host + Main}), ""},
		{"two alike", calls.With(Files{"b.cu": host, "c.cu": host}), "symbol?? b c contested; !Ambiguous"},
		{"the one that its rule lists", calls.With(Files{"b.cu": host, "c.cu": host}).Build("cuda_library a a.cu :c", "cuda_library c c.cu"), "symbol c b contested"},
		{"its own package's", calls.With(Files{"b.cu": host, "p/c.cu": host}), "symbol b"},
		{"from a kernel", onDevice("__global__"), "symbol b; device f always"},
		{"from a device function", onDevice("__device__"), "symbol b; device f"},
		{"defined nowhere", onDevice("__global__").With(Files{"b.cu": ""}), "device f always undefined"},
		{"a launch from the host", Of(Files{"a.cu": "__global__ void kernel(); void g() { kernel<<<1, 1>>>(); }", "b.cu": Kernel}), "symbol b"},
	})
}
