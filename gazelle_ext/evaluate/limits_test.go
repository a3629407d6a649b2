package evaluate

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func TestRunawayFilesAreRefused(t *testing.T) {
	const work, deep = "too much work", "too deep"
	loop := func(start, step string) string {
		return "def f():\n    x = " + start + "\n    for _ in range(1000000000):\n        " + step + "\nf()"
	}
	var chain strings.Builder
	for i := range 2 * maxDepth {
		fmt.Fprintf(&chain, "def f%d():\n    f%d()\n", i, i+1)
	}
	for name, c := range map[string]struct{ text, err string }{
		"loop":              {loop("0", "pass"), work},
		"calls":             {loop("0", "r(name = 'a')"), work},
		"doubled string":    {loop("'a'", "x += x"), work},
		"doubled list":      {loop("[1]", "x.extend(x)"), work},
		"doubled tuple":     {loop("1", "x = (x, x)"), work},
		"doubled select":    {loop("select({'a': []})", "x = x + x"), work},
		"squared":           {loop("3", "x *= x"), work},
		"replaced":          {loop("'aa'", "x = x.replace('a', x)"), work},
		"joined":            {loop("'aa'", "x = x.join(x.elems())"), work},
		"formatted":         {loop("'{0}{0}'", "x = x.format(x)"), work},
		"repeated":          {"[1] * 1000000000", work},
		"range":             {"list(range(1000000000))", work},
		"spread range":      {"r(*range(1000000000))", work},
		"added range":       {"x = []\nx += range(1000000000)", work},
		"list in itself":    {"x = []\nx.append(x)\nr(a = x)", work},
		"shared lists":      {"x = [1]\n" + strings.Repeat("x = [x, x]\n", 80) + "r(a = x)", work},
		"recursion":         {"def f():\n    f()\nf()", "recursively"},
		"long chain":        {chain.String() + "f0()", deep},
		"brackets":          {strings.Repeat("(", 1<<20), deep},
		"signs":             {strings.Repeat("-", 1<<20) + "1", deep},
		"nots":              {strings.Repeat("not ", 1<<20) + "1", deep},
		"terms":             {strings.Repeat("1+", 1<<16) + "1", deep},
		"size":              {strings.Repeat("#", maxFileSize+1), "over 8 MiB"},
		"not Starlark":      {"\xff{", "p/BUILD:1"},
		"NUL":               {"r()\n\x00r()", "p/BUILD:2"},
		"while":             {"def f():\n    while True:\n        pass", "while"},
		"unfinished string": {`r(a = "\`, "p/BUILD:1"},
	} {
		t.Run(name, func(t *testing.T) {
			start := time.Now()
			if err := (testCase{build: c.text}).evaluate().Err; err == nil || !strings.Contains(err.Error(), c.err) {
				t.Errorf("got %v, want %q", err, c.err)
			}
			if took := time.Since(start); took >= maxTime {
				t.Errorf("took %v, so the steps were not counted", took)
			}
		})
	}
}

func FuzzPackage(f *testing.F) {
	f.Add("load(':x.bzl', 'm')\nm(name = 'a', srcs = glob(['*']) + select({'a': []}))",
		"load('@o//:d.bzl', 'u')\ng = rule(attrs = {'o': attr.output()}, outputs = {'a': '%{name}'})\ndef m(**k):\n    g(o = u[1] + Label(':a').name, **k)")
	f.Add("load(':x.bzl', 'm')\n[m(name = n) for n in subpackages() + ['a']]\nexports_files(existing_rules())",
		"m = macro(lambda name, visibility: native.r(a = depset([name]).to_list(), b = provider()(x = 1)))")
	f.Fuzz(func(t *testing.T, build, bzl string) {
		if err := (testCase{build: build, bzl: bzl}).evaluate().Err; err != nil && strings.Contains(err.Error(), "cannot be evaluated") {
			t.Errorf("a panic was recovered from: %v", err)
		}
	})
}

func BenchmarkFiveRules(b *testing.B) {
	text := []byte(`load("@rules_offload//rules:defs.bzl", "cuda_library")` + "\n")
	for i := range 5 {
		text = fmt.Appendf(text, `
cuda_library(
    name = "library%[1]d",
    srcs = ["library%[1]d.cu"],
    hdrs = ["library%[1]d.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//some/where:else",
        "@rules_offload//rules/libs:cub",
    ],
)
`, i)
	}
	w := New(fstest.MapFS{}, nil, nil)
	b.ReportAllocs()
	for b.Loop() {
		if p := w.Package("p", "BUILD", text); len(p.Calls) != 5 {
			b.Fatal(p)
		}
	}
}
