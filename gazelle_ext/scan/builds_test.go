package scan

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// deviceNeeds lists a unit's needs. "?" marks one that is Conditional, and "+" one that only RDC brings.
func deviceNeeds(u *Unit) (all []string) {
	for _, need := range u.Needs {
		text := need.String()
		if need.Conditional {
			text += "?"
		}
		if need.Use&ByKernel != 0 {
			all = append(all, text)
		} else if need.Use&ByExported != 0 {
			all = append(all, text+"+")
		}
	}
	return unique(all)
}

func TestNeedsOfOtherBuilds(t *testing.T) {
	const f = "__device__ int f(); __device__ int g();\n"
	kernel := func(body string) string { return "\n__global__ void k() {\n" + body + "\n}\n" }
	var longChain string
	for i := range 2 * maxPasses {
		longChain += fmt.Sprintf("#elif N == %d\nn++;\n", i)
	}
	for text, want := range map[string]string{
		f + kernel("#ifdef NDEBUG\nf();\n#else\ng();\n#endif"):                    "f? g",
		f + kernel("#if __CUDA_ARCH__ == 750\nf();\n#endif"):                      "f?",
		f + kernel("#ifdef _WIN32\nf();\n#elif defined(__HIPCC__)\ng();\n#endif"): "",
		f + kernel("#ifndef GIVEN\nf();\n#endif"):                                 "",
		f + kernel("#if A\n"+longChain+"#else\n#if B\nf();\n#endif\n#endif"):      "f?",
		f + kernel("#if A\n"+longChain+"#elif B\nf();\n#endif"):                   "f?",

		// No one pass has both halves of these.
		f + "#ifdef A\ninline __device__ void h() { f(); }\n#else\ninline __device__ void h() {}\n#endif" + kernel("#ifndef B\nh();\n#endif"): "f?",
		f + "#define F f\n#ifdef A\n#define H() F()\n#else\n#define H()\n#endif" + kernel("#ifndef B\nH();\n#endif"):                          "f?",
		"#ifndef A\n#define D __device__\n#else\n#define D\n#endif\n#ifdef B\nD int f();\n#endif" + kernel("f();"):                            "f?",

		f + "#define IGNORE(x)" + kernel("IGNORE(f())"):                                              "",
		f + "#ifndef SEPARATE\n__device__ int f() { return 0; }\n#endif" + kernel("f();"):            "f?",
		f + "#if A\n__device__ int f() {}\n#else\n__device__ int f() { ; }\n#endif" + kernel("f();"): "",
		"#if A\n#include \"h\"\n#endif" + kernel("#if A\nf();\n#endif") + "--- h\n" + f:              "f?",
		f + kernel(`#include "h"`) + "--- h\n#pragma once\nf();":                                     "f",

		// What a library has for builds with RDC must not turn it on.
		f + kernel("#ifdef __CUDACC_RDC__\nf();\n#endif"):                                               "f?+",
		f + "#ifdef LIB_ENABLE_RDC\n#define TASKS\n#endif" + kernel("#ifdef TASKS\nf();\n#endif"):       "f?+",
		"template <class T> __device__ T declval();" + kernel("decltype(declval<int>()) x;"):            "declval?",
		f + kernel("decltype(f()) x = sizeof(g()) + g();"):                                              "f? g",
		`extern "C" __device__ void __assertfail();` + kernel("__assertfail();"):                        "__assertfail?",
		"template <class T> struct V {}; template <class T> __device__ V(T) -> V<T>;" + kernel("V(1);"): "",

		"UNKNOWN_FUNCTION int f();" + kernel("f();"): "f?",
		"LIB_EXPORT int f();" + kernel("f();"):       "",
		"__global__ void other(); template <class T> __global__ void k() {} void h() { k<int><<<1, 1>>>(); tune(other); }":   "",
		"struct S { __host__ __device__ S(); }; template <int N> __global__ void k() {} void h() { S s; k<1><<<1, 1>>>(); }": "",
	} {
		expect(t, text, deviceNeeds(mustTranslate(t, text, CUDA, Define{"GIVEN", "1"})), want)
	}
}

func TestOptionalDefinitions(t *testing.T) {
	// A "?" marks one of OptionalDefines.
	for text, want := range map[string]string{
		"__device__ int f() {}":                                               "f",
		"#ifdef A\n__device__ int f() {}\nint host() {}\n#endif":              "f?",
		"#ifndef A\n__device__ int v;\n#endif":                                "v v?",
		"#if A\n__device__ int f() {}\n#else\n__device__ int f() {;}\n#endif": "f",
		"#ifdef __CUDA_ARCH__\n__device__ int f() {}\n#endif":                 "f",
		"#ifdef __CUDACC_RDC__\n__device__ int f() {}\n#endif":                "f?",
		"#ifdef _WIN32\n__device__ int f() {}\n#endif":                        "",
		"__device__ int f(int); int f(int) {}":                                "f f?",
	} {
		u := mustTranslate(t, text, CUDA)
		var got []string
		for mark, symbols := range map[string][]Symbol{"": u.Defines, "?": u.OptionalDefines} {
			for _, s := range symbols {
				got = append(got, s.String()+mark)
			}
		}
		expect(t, text, got, want)
	}
}

func TestOtherBuildsChangeNothingElse(t *testing.T) {
	u := mustTranslate(t, "#if A\n#include \"h\"\n#endif\n--- h\n#include <inner>\n#if _OPENMP\n#endif\n__global__ void k() {} int main() {}\n#define M M M\n"+
		strings.Repeat("struct S {", 2*MaxNesting), CUDA)
	if len(u.Includes) != 0 || len(u.Optional) != 1 || u.Kernels != nil || u.Main || u.Asks[OpenMP] {
		t.Errorf("got %+v", u)
	}
}

func TestDeviceRuntimeOfOtherBuilds(t *testing.T) {
	for macro, want := range map[string]bool{"NESTED": true, "__CUDACC_RDC__": false} {
		text := "__global__ void k() {\n#ifdef " + macro + "\nk<<<1, 1>>>();\n#endif\n}"
		if got := mustTranslate(t, text, CUDA).DeviceRuntime; got != want {
			t.Errorf("got %v from:\n%s", got, text)
		}
	}
}

// spellUnit writes out all that a caller can see of a unit.
func spellUnit(u *Unit) string {
	var text strings.Builder
	symbol := func(s Symbol) string {
		header := ""
		if s.Header != nil {
			header, s.Header = s.Header.Path, nil
		}
		return fmt.Sprintf("%#v %s", s, header)
	}
	fmt.Fprintln(&text, u.Includes, u.Optional, u.Main, u.Framework, u.TestCases, u.Kernels, u.Launches, u.DeviceLambda, u.DeviceRuntime, u.Offloads, u.Asks, u.Calls)
	for _, f := range u.DeviceFiles {
		fmt.Fprintln(&text, f.Path)
	}
	for _, symbols := range [][]Symbol{u.Defines, u.OptionalDefines} {
		for _, s := range symbols {
			fmt.Fprintln(&text, symbol(s))
		}
		fmt.Fprintln(&text)
	}
	for _, n := range u.Needs {
		fmt.Fprintln(&text, symbol(n.Symbol), n.Use, n.Overloaded, n.Implicit, n.Conditional)
	}
	return text.String()
}

// tangledTree joins generated programs, whose names clash. Its sources also include each other's
// headers, some twice, and make macros of names that those use.
func tangledTree(random *rand.Rand) (texts map[string]string, sources []string) {
	const programs = 8
	words := strings.Fields("f S m v step EITHER PORTABLE WHEN_ASKED OUTSIDE_DEVICE WITH_GPU ALPHA NDEBUG CHECKED lib __CUDACC_RDC__")
	word := func() string { return words[random.IntN(len(words))] }
	texts = map[string]string{}
	for n := range programs {
		for name, text := range generate(len(constructs) + random.IntN(100*len(constructs))).files {
			if name != "portable.h" {
				name = fmt.Sprint(n, name)
			}
			texts[name] = strings.NewReplacer(`"lib.h"`, fmt.Sprintf(`"%dlib.h"`, n), `"route.h"`, fmt.Sprintf(`"%droute.h"`, n)).Replace(text)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if !strings.HasSuffix(name, ".cu") {
			continue
		}
		for range random.IntN(6) {
			texts[name] = []string{
				fmt.Sprintf("#define %s %s\n", word(), word()),
				fmt.Sprintf("#define %s\n", word()),
				fmt.Sprintf("#include \"%dlib.h\"\n", random.IntN(programs)),
				fmt.Sprintf("#include \"%droute.h\"\n", random.IntN(2)),
				fmt.Sprintf("#ifdef %s\n#include \"%dlib.cu\"\n#endif\n", word(), random.IntN(programs)),
			}[random.IntN(5)] + texts[name]
		}
		sources = append(sources, name)
	}
	return texts, sources
}

func TestUnitsDoNotDependOnOtherFiles(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		texts, sources := tangledTree(random)
		alone := map[string]string{}
		for _, name := range sources {
			alone[name] = spellUnit(translateAll(t, texts, CUDA, []string{name})[name])
		}
		for range 3 {
			order := slices.Concat(sources, sources)
			random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
			for name, u := range translateAll(t, texts, CUDA, order[:1+random.IntN(len(order))]) {
				if got := spellUnit(u); got != alone[name] {
					t.Fatalf("seed %d: %s alone gives\n%s\nand after other sources\n%s", seed, name, alone[name], got)
				}
			}
		}
	}
}
