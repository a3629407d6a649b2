package openmp_test

import (
	"os"
	"path/filepath"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

// stockArchive writes imports/libstock.a with clang's own driver, for all three kinds of architecture.
func stockArchive(t *testing.T, w *bazeltest.Workspace, options ...string) {
	cuda := testtools.CUDA(t)
	options = append(options,
		"--no-default-config", "-O2", "-fPIC", "-fopenmp", "-fopenmp-targets=x86_64-unknown-linux-gnu,nvptx64-nvidia-cuda,amdgcn-amd-amdhsa",
		"-Xopenmp-target=nvptx64-nvidia-cuda", "-march=sm_80", "-Xopenmp-target=amdgcn-amd-amdhsa", "-march=gfx90a",
		"--cuda-path="+filepath.Join(cuda, testtools.CUDATarget), "--ptxas-path="+filepath.Join(cuda, "bin/ptxas"), "--rocm-path="+testtools.ROCm(t),
		"--libomptarget-nvptx-bc-path="+filepath.Join(runtimes(t, w), "device"))
	archive := w.Path("imports/libstock.a")
	os.Remove(archive)
	for _, name := range []string{"function", "region"} {
		object := filepath.Join(t.TempDir(), name+".o")
		llvm(t, "clang", append(options, "-c", w.Path("imports/"+name+".c"), "-o", object)...)
		llvm(t, "llvm-ar", "rcs", archive, object)
	}
}

func expectImportsWork(t *testing.T, w *bazeltest.Workspace, names ...string) {
	for _, name := range names {
		w.Must("test", "//imports:"+name, "//imports:"+name+"_check")
		expectOutput(t, w.Bin("imports/"+name), "cube=27 sum=100\n")
	}
}

func TestImportsAHeterogeneousArchive(t *testing.T) {
	w := bazeltest.Shared(t).With("imports")
	stockArchive(t, w)
	expectImportsWork(t, w, "whole")

	out := w.MustFail("build", bazeltest.Flag("archs=gfx942"), "//imports:whole")
	expect.Contains(t, out, "//imports:whole_library", "has no device code for gfx942", "gfx90a, sm_80, cpu")
}
