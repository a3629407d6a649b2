package openmp_test

import (
	"crypto/rand"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func TestProgramRunsOnCPU(t *testing.T) {
	w := bazeltest.Shared(t).With("program")
	result := w.Must("test", "--test_output=all", "--nocache_test_results", "//program:all")
	expectOutput(t, w.Bin("program/program"), programOutput)
	expect.Contains(t, result.Output, "host and device agree: kernels 5, variables 1, images 3, architectures ", "gfx90a", "sm_80", "cpu")
}

func kernels(text, pattern string) []string {
	var names []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func TestVendorsToolsFindTheKernels(t *testing.T) {
	w := bazeltest.Shared(t).With("program")
	w.Must("build", "//program")
	program := w.Bin("program/program")
	host := kernels(llvm(t, "llvm-nm", program), `\.offloading\.entry\.(__omp_offloading_\w+)`)
	expect.Contains(t, strings.Join(host, " "), "_main_l", "SumOfWeights", "Norm", "ScaledIi", "ScaledId")
	expect.Contains(t, llvm(t, "llvm-objdump", "--offloading", program), "nvptx64-nvidia-cuda", "amdgcn-amd-amdhsa", "x86_64-unknown-linux-gnu")

	cubin, codeObject := extract(t, program, "sm_80"), extract(t, program, "gfx90a")
	sass, notes := cuobjdump(t, "-sass", cubin), llvm(t, "llvm-readelf", "--notes", codeObject)
	expect.Contains(t, sass, "code for sm_80")
	expect.Contains(t, notes, "amdgcn-amd-amdhsa--gfx90a")
	for arch, found := range map[string][]string{
		"sm_80":  kernels(sass, `Function : (__omp_offloading_\w+)`),
		"gfx90a": kernels(notes, `\.symbol: +(__omp_offloading_\w+)\.kd`),
	} {
		if !slices.Equal(found, host) {
			t.Errorf("the image for %s holds %v, and the host registers %v", arch, found, host)
		}
	}

	// The host's runtime reads these from each image before it launches a kernel.
	for _, image := range []string{cubin, codeObject} {
		symbols := llvm(t, "llvm-nm", "--defined-only", "--extern-only", image)
		expect.Contains(t, symbols, " bias\n", " __omp_rtl_device_environment\n")
		for _, kernel := range host {
			expect.Contains(t, symbols, kernel+"_kernel_environment\n")
		}
	}
}

func TestHalvesFromDifferentCheckouts(t *testing.T) {
	first, second := bazeltest.Shared(t).With("program"), bazeltest.Named(t, "openmp-cpu", "").With("program")
	// No earlier run has left these actions in the disk cache.
	flags := []string{onlyCPU, "-c", "dbg", "--copt=-DRUN=" + rand.Text(), "//program"}
	first.Must(append([]string{"build"}, flags...)...)

	counts := map[string]int{}
	for _, spawn := range second.Spawns(append([]string{"--modify_execution_info=OffloadDevice=+no-cache"}, flags...)...) {
		counts[spawn.Mnemonic]++
		if spawn.Mnemonic == "OffloadHost" && !spawn.CacheHit || spawn.Mnemonic == "OffloadDevice" && spawn.CacheHit {
			t.Errorf("%v came from %s", spawn.ListedOutputs, spawn.Runner)
		}
	}
	if counts["OffloadHost"] != 3 || counts["OffloadDevice"] != 3 {
		t.Errorf("three sources for one target gave the actions %v", counts)
	}
	expectOutput(t, second.Bin("program/program"), programOutput)

	second.Must(append([]string{"build", "--modify_execution_info=Offload.*=+no-cache"}, flags...)...)
	expectSameFiles(t, first, second, "program/program")

	if fetched := second.Fetched(); !slices.Equal(fetched, []string{"offload_llvm", "offload_openmp"}) {
		t.Errorf("a build for cpu fetched %v", fetched)
	}
}

func TestAttributesReachBothHalves(t *testing.T) {
	bazeltest.Shared(t).With("attributes").Must("test", onlyCPU, "//attributes:all")
}

func TestOtherWaysToLink(t *testing.T) {
	w := bazeltest.Shared(t).With("links")
	w.Must("build", onlyCPU, "//links:two_links", "//links:with_shared")
	for _, program := range []string{"links/two_links", "links/with_shared"} {
		expectOutput(t, w.Bin(program), "left=11 right=22\n")
	}
}
