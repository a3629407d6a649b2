package bench

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

// graph writes layers of ten libraries, each on three of the layer below, and a program on top.
func graph(w *bazeltest.Workspace, kind string, libraries int) string {
	load := `load("@rules_cc//cc:cc_library.bzl", library = "cc_library")` + "\n" + `load("@rules_cc//cc:cc_binary.bzl", binary = "cc_binary")`
	extra := ""
	if kind == "offload" {
		load, extra = `load("@rules_offload//rules:defs.bzl", binary = "offload_binary", library = "cuda_library")`, "rdc = True"
	}
	root, layers := fmt.Sprintf("%s%d", kind, libraries), libraries/10
	below := func(layer, from, count int) string {
		var labels []string
		for i := 0; i < count && layer > 0; i++ {
			labels = append(labels, fmt.Sprintf(`"//%s/%d:l%d"`, root, layer-1, (from+i)%10))
		}
		return strings.Join(labels, ", ")
	}
	for layer := range layers {
		text := load + "\npackage(default_visibility = [\"//visibility:public\"])\n"
		for i := range 10 {
			text += fmt.Sprintf("library(name = \"l%d\", srcs = [\"l%[1]d.cc\"], hdrs = [\"l%[1]d.h\"], deps = [%s], %s)\n", i, below(layer, i, 3), extra)
		}
		w.Write(fmt.Sprintf("%s/%d/BUILD.bazel", root, layer), text)
	}
	w.Write(root+"/BUILD.bazel", fmt.Sprintf("%s\nbinary(name = \"top\", deps = [%s])\n", load, below(layers, 0, 10)))
	return "//" + root + ":top"
}

// BenchmarkAnalysis counts only what the libraries add to a warm server that has analysed the toolchains.
func BenchmarkAnalysis(b *testing.B) {
	w := workspace(b, "bench")
	heap := func() float64 {
		megabytes, err := strconv.ParseFloat(strings.TrimSuffix(w.Must("info", "used-heap-size-after-gc").Stdout, "MB\n"), 64)
		expect.NoError(b, err)
		return megabytes
	}
	type cost struct{ seconds, megabytes float64 }
	measure := func(kind string, libraries int) cost {
		warm, top := graph(w, kind, 10), graph(w, kind, libraries)
		var times, heaps []float64
		for range 3 {
			w.Must("clean")
			w.Must("build", "--nobuild", warm)
			before := heap()
			times = append(times, seconds(func() { w.Must("build", "--nobuild", warm, top) }))
			heaps = append(heaps, heap()-before)
		}
		return cost{slices.Min(times), slices.Sorted(slices.Values(heaps))[1]}
	}

	ours := map[int]cost{}
	for _, libraries := range []int{5000, 500} {
		peer := measure("cc", libraries)
		ours[libraries] = measure("offload", libraries)
		report(fmt.Sprintf("analysis of %d libraries, seconds", libraries), ours[libraries].seconds, peer.seconds, 3)
		report(fmt.Sprintf("analysis of %d libraries, MB of heap", libraries), ours[libraries].megabytes, peer.megabytes, 3)
	}
	fmt.Printf("ten times the libraries: %.1f times the time, %.1f times the heap\n", ours[5000].seconds/ours[500].seconds, ours[5000].megabytes/ours[500].megabytes)
}
