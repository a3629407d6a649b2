package scan

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// translate scans text as main.cu. A line "--- NAME" starts a header.
func translate(text string, lang Language, given ...Define) (*Unit, error) {
	files := map[string]*File{}
	s := New(func(inc *Include) *File { return files[inc.Path] }, Versions{})
	for _, part := range strings.Split("main.cu\n"+text, "\n--- ") {
		name, text, _ := strings.Cut(part, "\n")
		f, err := s.Lex(name, []byte(text))
		if err != nil {
			return nil, err
		}
		if files[name] == nil {
			files[name] = f
		}
	}
	return s.Translate(files["main.cu"], lang, given)
}

func mustTranslate(t *testing.T, text string, lang Language, given ...Define) *Unit {
	t.Helper()
	u, err := translate(text, lang, given...)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func expect(t *testing.T, text string, got []string, want string) {
	t.Helper()
	if slices.Sort(got); strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q, from:\n%s", got, want, text)
	}
}

func TestKernels(t *testing.T) {
	for text, want := range map[string]string{
		"__global__ void a() {} __global__ void declared();":                                      "a",
		"namespace n::m { extern \"C\" __global__ void a() {} __global__ static void b() {} }":    "a n::m::b",
		"template <int N = (1 > 2)> __global__ void __launch_bounds__(N, 2) a(int) {}":            "a",
		"__global__ __cluster_dims__(2, 1, 1) void a() {}":                                        "a",
		"[[deprecated]] __attribute__((global)) void a() {}":                                      "a",
		"__global__ void UNKNOWN_BOUNDS(256) a() {}":                                              "a",
		"#include \"h\"\nK(x) {}\n--- h\n#define G __global__\n#define K(n) G void n##_kernel()":  "x_kernel",
		"#define K(...) __global__ void __VA_OPT__(b) __VA_ARGS__\nK(()) {}":                      "b",
		"__glo\\\nbal__ void a() {}":                                                              "a",
		"__glo\\ \r\nbal__ void a() {}":                                                           "a",
		"// \\\n__global__ void a() {}\n/* __global__ void b() {} */":                             "",
		"auto s = R\"x()\" __global__ void a() {} )x\"; char c = '\"'; __global__ void b() {}":    "b",
		"auto s = \"\\\" __global__ void a() {}\"; int n = 1'000; __global__ void b() {}":         "b",
		"#if 0\n__global__ void a() {} don't\n#elif 2 > 1\n__global__ void b() {}\n#else\n#endif": "b",
		"#if __CUDA_ARCH__ >= 800\n__global__ void a() {}\n#endif":                                "a",
		"#define G __global__\n#undef G\nG void a() {}":                                           "",
		"#ifdef A\nvoid f() {\n#else\nvoid f(int) {\n#endif\n} __global__ void a() {}":            "a",
	} {
		expect(t, text, mustTranslate(t, text, CUDA).Kernels, want)
	}
}

func TestIncludes(t *testing.T) {
	// A "?" marks an include that only another configuration follows.
	for text, want := range map[string]string{
		"#include<a>\n  #  include \"b\" // c\n/**/#include /**/ <d//e>":                    `"b":2 <a>:1 <d//e>:3`,
		"int \\\n a;\n/*\n*/\n#include \\\n<a>\nR\"(\n#include <b>\n)\"\n#include <c>":      "<a>:5 <c>:10",
		"%:if 1\n%:include <a>\n%:endif":                                                    "<a>:2",
		"R\"x()x\\\n\"\n#include <a>\n)x\"\n#include <b>":                                   "<b>:5",
		"#ifdef A\n#include <a>\n#else\n#include <b>\n#endif":                               "<b>:4 ?<a>:2",
		"#if defined(_WIN32) && A\n#include <a>\n#elif __HIPCC__\n#include <b>\n#endif":     "",
		"#if GIVEN * 2 == 6 && (1 << 2) / 4\n#include <a>\n#else\n#include <b>\n#endif":     "<a>:2",
		"#if 1 / 0 || __has_include(<a>)\n#include <a>\n#endif":                             "?<a>:2",
		"#define S(x) #x\n#define H(n) S(n.h)\n#include H(a)\n#include UNKNOWN":             `"a.h":3`,
		"#include \"h\"\n#include \"h\"\n--- h\n#ifndef H\n#define H\n#include <a>\n#endif": `"h":1 "h":2 <a>:3`,
	} {
		u := mustTranslate(t, text, CUDA, Define{"GIVEN", "3"})
		var got []string
		for mark, includes := range map[string][]*Include{"": u.Includes, "?": u.Optional} {
			for _, inc := range includes {
				got = append(got, fmt.Sprintf("%s%s:%d", mark, inc, inc.Line))
			}
		}
		expect(t, text, got, want)
	}
}

func TestDeviceNeeds(t *testing.T) {
	const k = " __global__ void k() "
	for text, want := range map[string]string{
		"__device__ int f();" + k + "{ f(); }":                                                                                    "f",
		"__device__ int f();" + k + "{}":                                                                                          "",
		"__device__ int f();" + k + "{ f(); } __device__ int f() { return 0; }":                                                   "",
		"extern __device__ int v; extern __constant__ int c[];" + k + "{ v = *c; }":                                               "c v",
		"extern __shared__ int s[];" + k + "{ extern __shared__ int t[]; *s = *t; }":                                              "",
		"__host__ __device__ int f(); int host() { return f(); }" + k + "{}":                                                      "",
		"__device__ int f(); inline __device__ int g() { return f(); }" + k + "{}":                                                "",
		"__device__ int f(); inline __device__ int g() { return f(); }" + k + "{ g(); }":                                          "f",
		"struct S { __device__ int m(); __device__ int n(); };" + k + "{ S s; s.m(); }":                                           "S::m",
		"struct S { __device__ int m(); }; struct T { __device__ int m() {} };" + k + "{ T().m(); }":                              "",
		"struct S { __device__ S(); }; __device__ S operator+(S, S);" + k + "{ S a; a + a; }":                                     "S::S operator+",
		"__device__ int f(int); __device__ int f(int, int) {}" + k + "{ f(1); }":                                                  "f",
		"#include <h>\n--- h\n__device__ int f(); template <class T>" + k + "{ f(); }":                                            "",
		"__device__ int f(); template <class T>" + k + "{ f(); } void h() { k<int><<<1, 1>>>(); }":                                "f",
		"__device__ int f(); void h() { run([] __device__ () { f(); }); }":                                                        "f",
		"namespace a { __device__ int f(); } namespace b { __device__ int f(); }" + k + "{ a::f(); }":                             "a::f",
		"namespace a { __device__ int f(); namespace b {" + k + "{ f(); } } }":                                                    "a::f",
		"namespace a { __device__ int f(); } using namespace a;" + k + "{ f(); }":                                                 "a::f",
		"namespace a { struct V {}; __device__ int f(); } namespace b { struct V {}; __device__ int f();" + k + "{ V v; f(); } }": "b::f",
		"namespace a { __device__ int f(); } using a::f;" + k + "{ f(); }":                                                        "a::f",
		"namespace a { __device__ int f(); } namespace z = a;" + k + "{ z::f(); }":                                                "a::f",
		"namespace a { struct V {}; __device__ int f(V); } typedef a::V W;" + k + "{ f(W()); }":                                   "a::f",
		"namespace a { __device__ int f(); void h() { run([] __device__ () { f(); }); } }":                                        "a::f",
		"__device__ int f(); __device__ int (*p)() = f;":                                                                          "f",
		"__host__ __device__ int f();" + k + "{\n#ifndef __CUDA_ARCH__\nf();\n#endif\n}":                                          "",
		"__device__ int f();" + k + "{\n#ifdef __CUDA_ARCH__\nf();\n#endif\n}":                                                    "f",
		"__global__ void other(); void h() { other<<<1, 1>>>(); }":                                                                "",
		"__global__ void other();" + k + "{ other<<<1, 1>>>(); }":                                                                 "other",
		"__device__ int f();" + k + "{ int f = 0; f++; }":                                                                         "",
		"__device__ int f(); __global__ void k(int f) { f++; }":                                                                   "",
		k + "{ extern __device__ int v; v = 1; }":                                                                                 "v",
	} {
		var got []string
		for _, need := range mustTranslate(t, text, CUDA).Needs {
			if need.Use&ByKernel != 0 {
				got = append(got, need.String())
			}
		}
		expect(t, text, got, want)
	}
}

func TestDefinitions(t *testing.T) {
	for text, want := range map[string]string{
		"int a() {} static int b() {} inline int c() {} namespace { int d() {} } int e();": "a",
		"int v, *w = 0; const int c = 1; extern const int e = 1; extern int x;":            "e v w",
		"struct S { S(); int m() {} static int n; }; S::S() : a{1}, b(2) {} int S::n;":     "S::S S::n",
		"template <class T> void f(T) {} template void f<int>(int); int main() {}":         "f",
		"typedef int T; using U = int; enum E { A, B }; struct F;":                         "",
	} {
		var got []string
		for _, s := range mustTranslate(t, text, CC).Defines {
			got = append(got, s.String())
		}
		expect(t, text, got, want)
	}
}

func TestTraits(t *testing.T) {
	for text, want := range map[string]string{
		"int main(int, char **) {}":                                  "main",
		"auto main() -> int try {} catch (...) {}":                   "main",
		"int main(); struct S { int main() {} };":                    "",
		"#ifdef DEMO\nint main() {}\n#endif":                         "",
		"#include <gtest/gtest.h>\nTEST_F(A, B) {}":                  "cases gtest",
		"#include <catch2/catch_all.hpp>\nint main() {}":             "catch2 main",
		"#define TEST(x) x\nTEST(int a;)":                            "",
		"void f() { k<<<1, 1>>>(); }":                                "launches",
		"void f() { hipLaunchKernelGGL(k, 1, 1, 0, 0); }":            "launches",
		"struct S { friend O &operator<<<int>(O &, S); };":           "",
		"__global__ void k() { k<<<1, 1>>>(); }":                     "launches runtime",
		"__global__ void k(void **p) { cudaMalloc(p, 1); }":          "runtime",
		"__host__ __device__ void f(void **p) { cudaMalloc(p, 1); }": "",
	} {
		u := mustTranslate(t, text, CUDA)
		var got []string
		for name, set := range map[string]bool{"main": u.Main, "cases": u.TestCases, u.Framework: u.Framework != "", "launches": u.Launches, "runtime": u.DeviceRuntime} {
			if set {
				got = append(got, name)
			}
		}
		expect(t, text, got, want)
	}
}

func TestOffloads(t *testing.T) {
	for text, want := range map[string]bool{
		"void f() {\n#pragma omp target teams\n{} }":                                       true,
		"#pragma omp begin declare target\nint f();":                                       true,
		"#define T target\n#pragma omp \\\n T data map(x)":                                 true,
		`void f() { _Pragma("omp target") {} }`:                                            true,
		"#define P(x) _Pragma(#x)\nP(omp declare target(v))":                               true,
		"#include <h>\nON\n--- h\n#if _OPENMP\n#define ON _Pragma(\"omp target\")\n#endif": true,
		"#define UNUSED _Pragma(\"omp target\")":                                           false,
		"#pragma omp parallel for shared(target)":                                          false,
		"const char *s = \"omp target\"; // #pragma omp target":                            false,
		"#if 0\n#pragma omp target\n#endif":                                                false,
	} {
		if got := mustTranslate(t, text, OpenMP).Offloads; got != want {
			t.Errorf("got %v from:\n%s", got, text)
		}
	}
}

func TestOpenCLKernels(t *testing.T) {
	const text = "__kernel void a(__global int *x) {} kernel __attribute__((reqd_work_group_size(1, 1, 1))) void b() {} void c() {}"
	expect(t, text, mustTranslate(t, text, OpenCL).Kernels, "a b")
	expect(t, text, mustTranslate(t, text, CC).Kernels, "")
}

func TestOneHeaderUnderTwoSetsOfMacros(t *testing.T) {
	var header *File
	s := New(func(*Include) *File { return header }, Versions{})
	header, _ = s.Lex("h", []byte("QUALIFIER void f() {}"))
	for range 2 {
		for qualifier, want := range map[string]string{"__global__": "f", "inline": ""} {
			source, _ := s.Lex("main.cu", []byte("#define QUALIFIER "+qualifier+"\n#include \"h\""))
			u, err := s.Translate(source, CUDA, nil)
			if err != nil {
				t.Fatal(err)
			}
			expect(t, qualifier, u.Kernels, want)
		}
	}
}

// doubling defines macros or headers that each use the one before twice.
func doubling(format string) (text string) {
	for i := range 40 {
		text += fmt.Sprintf(format, i+1, i)
	}
	return text
}

func TestLimits(t *testing.T) {
	var chain string
	for i := range MaxNesting + 1 {
		chain += fmt.Sprintf("#include \"%d\"\n--- %[1]d\n", i)
	}
	for want, text := range map[string]string{
		"main.cu:201: conditionals nest more than 200 deep": strings.Repeat("#if 1\n", 1e5),
		"main.cu: scopes nest more than 200 deep":           strings.Repeat("struct S {", 1e5),
		"198:1: includes nest more than 200 deep":           chain,
		"main.cu: macro calls nest more than 200 deep":      "#define F(x) x\n" + strings.Repeat("F(", 1000) + strings.Repeat(")", 1000),
		"main.cu: macros expand to more than":               doubling("#define M%d M%d M%[2]d\n") + "M40",
		"one source enters files more than 100000 times":    `#include "40"` + doubling("\n--- %d\n#include \"%d\"\n#include \"%[2]d\""),
		"main.cu:2: this #else has no #if":                  "\n#else",
	} {
		if _, err := translate(text, CUDA); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// translateAll scans some of a tree's files in order, and lexes each file when it is first needed.
func translateAll(t testing.TB, texts map[string]string, lang Language, sources []string) map[string]*Unit {
	t.Helper()
	var s *Scanner
	files := map[string]*File{}
	lex := func(name string) *File {
		if text, ok := texts[name]; ok && files[name] == nil {
			var err error
			if files[name], err = s.Lex(name, []byte(text)); err != nil {
				t.Fatal(err)
			}
		}
		return files[name]
	}
	s = New(func(inc *Include) *File { return lex(inc.Path) }, Versions{})
	units := map[string]*Unit{}
	for _, name := range sources {
		var err error
		if units[name], err = s.Translate(lex(name), lang, nil); err != nil {
			t.Fatal(err)
		}
	}
	return units
}
