package scan

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// heavyTree has headers of some 600 lines each, and sources that include them all.
func heavyTree(headers, sources int) (texts map[string]string, order []string) {
	texts = map[string]string{"config.h": "#pragma once\n#ifdef __CUDACC__\n#define HD __host__ __device__\n#else\n#define HD\n#endif\n"}
	for h := range headers {
		var text strings.Builder
		fmt.Fprintf(&text, "#pragma once\n#include \"config.h\"\nnamespace lib {\n__device__ int far%d(int);\n", h)
		for n := range 100 {
			fmt.Fprintf(&text, "#define SCALE_%d_%d %[2]d\ntemplate <class T> struct S%[1]d_%[2]d {\n  T value;\n"+
				"  HD T get(int i) const { return value * SCALE_%[1]d_%[2]d + i; }\n};\n"+
				"inline HD int f%[1]d_%[2]d(int x) { return S%[1]d_%[2]d<int>{x}.get(1); }\n", h, n)
		}
		fmt.Fprintf(&text, "#ifdef CHECKED\ninline HD int check%d(int x) { return x; }\n#endif\n}\n", h)
		texts[fmt.Sprint("h", h)] = text.String()
		texts["all.h"] += fmt.Sprintf("#include \"h%d\"\n", h)
	}
	for s := range sources {
		name := fmt.Sprint("s", s, ".cu")
		texts[name] = fmt.Sprintf("#define OWN%d 1\n#include \"all.h\"\n__global__ void k%[1]d(int *p) { *p = lib::f%d_7(OWN%[1]d); }\n", s, s%headers)
		order = append(order, name)
	}
	return texts, order
}

func BenchmarkHeavyHeaders(b *testing.B) {
	texts, order := heavyTree(300, 400)
	b.ReportAllocs()
	for b.Loop() {
		translateAll(b, texts, CUDA, order)
	}
}

// allocated returns the number of bytes that work allocates.
func allocated(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func TestSharedHeadersAreParsedOnce(t *testing.T) {
	texts, order := heavyTree(20, 41)
	first := allocated(func() { translateAll(t, texts, CUDA, order[:1]) })
	each := (allocated(func() { translateAll(t, texts, CUDA, order) }) - first) / 40
	if each > first/20 {
		t.Errorf("the first source allocates %d bytes, and each of the others %d", first, each)
	}
}

// redefinitions returns sources that define one macro n times.
func redefinitions(n int) map[string]string {
	repeat := func(format string) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	return map[string]string{
		"alike":       strings.Repeat("#define M 1\n", n),
		"each anew":   repeat("#undef M\n#define M %d\n"),
		"with uses":   "int table[] = {\n" + repeat("#undef M\n#define M %d\nM,\n") + "};",
		"in branches": repeat("#if A == %d\n#define M %[1]d\n#endif\n"),
	}
}

func BenchmarkRedefinitions(b *testing.B) {
	texts := redefinitions(300_000)
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				translateAll(b, texts, CUDA, []string{name})
			}
		})
	}
}

func TestRedefinitionsTakeLittleMemory(t *testing.T) {
	const factor = 30
	texts := redefinitions(50_000)
	for name, text := range texts {
		if used := allocated(func() { translateAll(t, texts, CUDA, []string{name}) }); used > factor*len(text) {
			t.Errorf("%s: %d bytes of source allocate %d times as many", name, len(text), used/len(text))
		}
	}
}

func BenchmarkLex(b *testing.B) {
	texts, _ := heavyTree(1, 0)
	const licence = "/* Copyright, and\n * the terms of use.\n */\n#define LONG(x) \\\n  report(\"x is\", x) // why\n"
	data := []byte(strings.Repeat(licence, 100) + texts["h0"])
	s := New(nil, Versions{})
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := s.Lex("h0", data); err != nil {
			b.Fatal(err)
		}
	}
}
