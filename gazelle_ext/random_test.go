package offload

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/rule"
)

var seeds = flag.Int("seeds", 10, "the number of random trees")

// randomTree returns files whose names, includes and calls collide as much as they can.
func randomTree(random *rand.Rand) files {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	tree := files{}
	for range 24 {
		name := pick("", "a/", "a/", "a/include/", "a/src/", "b/", "b/", "tests/") + pick("a", "b", "c", "main", "test", "x_test")
		tree[name+pick(".h", ".h", ".cuh", ".inl", ".cc", ".cc", ".c", ".cu", ".cu", ".cu", ".hip")] = ""
	}
	names := slices.Sorted(maps.Keys(tree))
	for _, name := range names {
		var text strings.Builder
		text.WriteString("#pragma once\n")
		for range random.IntN(4) {
			if other := pick(names...); slices.Contains([]string{".h", ".cuh", ".inl"}, path.Ext(other)) || random.IntN(6) == 0 {
				fmt.Fprintf(&text, pick("#include %q\n", "#include %q\n", "#ifdef MAYBE\n#include %q\n#endif\n"), other)
			}
		}
		n := random.IntN(4)
		switch suffix := path.Ext(name); {
		case suffix == ".h" || suffix == ".cuh" || suffix == ".inl":
			fmt.Fprintf(&text, pick("int f%d();", "__device__ int d%d();", "#include <cuda_runtime.h> // %d"), n)
		case suffix == ".cu" || suffix == ".hip" || random.IntN(8) == 0:
			fmt.Fprintf(&text, pick("__device__ int d%d() {}\n", "__device__ int d%d(); static __global__ void k() { d%[1]d(); }\n"), n)
			fallthrough
		default:
			fmt.Fprintf(&text, "int f%d(); int %s() { f%[1]d(); }", n, pick("main", "f0", "f1", "f2", "f3"))
		}
		tree[name] = text.String()
	}
	return tree
}

// checkSound checks what holds for any tree: each name and each source is used once, and each label
// and each file exists. A source may be left out with a warning, or be compiled as HIP too.
func (tr *testTree) checkSound(sources files, warnings string) {
	tr.t.Helper()
	rules, owners := map[label.Label]*rule.Rule{}, map[string]int{}
	for name := range tr.buildFiles() {
		pkg := strings.TrimSuffix(strings.TrimSuffix(name, "BUILD.bazel"), "/")
		f, err := rule.LoadFile(tr.path(name), pkg) // which refuses two rules of one name
		expect.NoError(tr.t, err)
		for _, r := range f.Rules {
			rules[label.New("", pkg, r.Name())] = r
			for _, file := range slices.Concat(r.AttrStrings("srcs"), r.AttrStrings("hdrs")) {
				if !strings.HasPrefix(r.Kind(), "hip_") || path.Ext(file) == ".hip" {
					owners[path.Join(pkg, file)]++
				} else {
					owners[path.Join(pkg, file)] += 0
				}
			}
			for _, file := range r.AttrStrings("textual_hdrs") {
				owners[path.Join(pkg, file)] += 0
			}
		}
	}
	for name, count := range owners {
		if _, exists := sources[name]; !exists || count > 1 {
			tr.t.Errorf("%d rules have %s (it exists: %v)", count, name, exists)
		}
	}
	for name := range sources {
		if _, listed := owners[name]; !listed && path.Ext(name) != ".inl" && !strings.Contains(warnings, name+" gets no rule") {
			tr.t.Errorf("no rule has %s", name)
		}
	}
	for from, r := range rules {
		for _, dep := range slices.Concat(r.AttrStrings("deps"), r.AttrStrings("implementation_deps")) {
			to, err := label.Parse(dep)
			expect.NoError(tr.t, err)
			if found := rules[to.Abs("", from.Pkg)]; to.Repo == "" && (found == nil || !strings.HasSuffix(found.Kind(), "_library")) {
				tr.t.Errorf("%s depends on %s, which is no library", from, dep)
			}
		}
	}
}

func TestRandomTreesSettleInOneRun(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			sources := randomTree(random)
			tr := newTree(t, sources)
			tr.checkSound(sources, tr.update())
			if t.Failed() {
				t.Fatalf("from the bare tree %q", sources)
			}

			changes := randomTree(random)
			for _, name := range slices.Sorted(maps.Keys(sources)) {
				if random.IntN(6) == 0 {
					tr.remove(name)
					delete(sources, name)
				}
			}
			for _, name := range slices.Sorted(maps.Keys(changes)) {
				if random.IntN(4) == 0 {
					sources[name] = changes[name]
				}
			}
			tr.checkSound(sources, tr.write(sources).update("-offload_warnings=all"))
			if t.Failed() {
				t.Fatalf("from the changed tree %q", sources)
			}
		})
	}
}
