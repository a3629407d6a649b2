//go:build all

package openmp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

func TestAttributesReachTheGPUs(t *testing.T) {
	w := bazeltest.Shared(t).With("attributes")
	w.Must("test", "//attributes:all")
	expect.Contains(t, cuobjdump(t, "-elf", extract(t, w.Bin("attributes/test"), "sm_80")), ".debug_line")
}

func TestImportsOfOtherKinds(t *testing.T) {
	w := bazeltest.Shared(t).With("imports")
	stockArchive(t, w)
	expectImportsWork(t, w, "lazy")
	stockArchive(t, w, "-foffload-lto")
	expectImportsWork(t, w, "whole", "lazy")
}

func TestSharedAndNarrowedLibrariesOnAllArchitectures(t *testing.T) {
	w := bazeltest.Shared(t).With("links")
	w.Must("test", "//links:all")
	// The runtime names the kernel that this device lacks, and goes on.
	expect.Contains(t, run(t, w.Bin("links/narrowed"), "only left"), "Failed to load kernel", "left=11\n")
}

func TestBesideCUDAAndHIP(t *testing.T) {
	w := bazeltest.Shared(t).With("mixed")
	result := w.Must("test", "--test_output=all", "--nocache_test_results", "//mixed:all")
	expect.Contains(t, result.Output, "kernels 3, variables 0, images 5")
	expectOutput(t, w.Bin("mixed/mixed"), "initial=0\n")
}

func TestEveryHostLinker(t *testing.T) {
	w := bazeltest.Shared(t).With("program")
	for _, linker := range []string{"bfd", "gold", "lld"} {
		w.Must("build", onlyCPU, "--linkopt=-fuse-ld="+linker, "--linkopt=-Wl,--gc-sections", "--linkopt=-B"+filepath.Join(testtools.LLVM(t), "bin"),
			"--features=-supports_start_end_lib", "//program")
		expectOutput(t, w.Bin("program/program"), programOutput)
	}
}

func TestGPUBuildsFromAnotherFolder(t *testing.T) {
	first, second := bazeltest.Shared(t).With("program"), bazeltest.Named(t, "openmp-gpu", "").With("program")
	second.Must("clean", "--expunge")
	second.Must("build", "--nobuild", bazeltest.Flag("archs=sm_80"), "//program")
	if fetched := second.Fetched(); !slices.Equal(fetched, []string{"offload_cuda", "offload_llvm", "offload_openmp"}) {
		t.Errorf("a build for sm_80 fetched %v", fetched)
	}
	for _, feature := range []string{"offload_line_info", "offload_device_debug"} {
		first.Must("test", "-c", "dbg", "--features="+feature, "//program:all")
		second.Must("build", "-c", "dbg", "--features="+feature, "--disk_cache=", "//program")
		expectSameFiles(t, first, second, "program/program")
		expectOutput(t, second.Bin("program/program"), programOutput)
	}
}

// installation lays the pinned files out as LLVM's own build installs them, but with no runtime for NVIDIA GPUs.
func installation(t *testing.T) string {
	shared, pinned := bazeltest.Shared(t), testtools.LLVM(t)
	repository := runtimes(t, shared)
	root := shared.Dir + ".llvm"
	if err := os.RemoveAll(root); err != nil {
		t.Fatal(err)
	}
	bazeltest.Tool(t, "cp", "-al", pinned, root)
	t.Cleanup(func() { os.RemoveAll(root) })
	shared.Must("build", "@@"+filepath.Base(repository)+"//:adapted_runtime")
	for to, from := range map[string]string{
		"lib/clang/21/include/omp.h":                        repository + "/include/omp.h",
		"lib/libomp.so":                                     repository + "/lib/libomp.so",
		"lib/amdgcn-amd-amdhsa/libompdevice.a":              repository + "/device/libompdevice.a",
		"lib/x86_64-unknown-linux-gnu/libomptarget.so.21.1": only(t, shared.Bin("external/*offload_openmp/adapted/lib/libomptarget.so.21.1")),
	} {
		bazeltest.Tool(t, "install", "-D", from, filepath.Join(root, to))
	}
	return root
}

func TestInstalledLLVM(t *testing.T) {
	w := bazeltest.Named(t, "openmp-gpu", fmt.Sprintf("offload.llvm(path = %q)", installation(t))).With("program")
	w.Must("test", bazeltest.Flag("archs=cpu,gfx90a"), "//program:all")
	expectOutput(t, w.Bin("program/program"), programOutput)
	expect.Contains(t, w.MustFail("build", "//program/weights"),
		"//program/weights:weights: there is no OpenMP device runtime for sm_80", "has no libomptarget-nvptx.bc", "remove offload.llvm")

	w = bazeltest.Named(t, "openmp-gpu", fmt.Sprintf("offload.llvm(path = %q)", testtools.LLVM(t)))
	expect.Contains(t, w.MustFail("build", onlyCPU, "//program/weights"), "has no lib/libomptarget.so. Install its OpenMP offload runtime")
}
