package rules

import (
	"os"
	"path/filepath"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

var everyKind = []string{
	"plain_kernel", "static_kernel", "anonymous_kernel", "template_kernel<7>", "lambda_kernel",
	"private_kernel", "untidy_kernel", "table", "counter",
}

func TestEveryKindOfKernelIsInEveryImage(t *testing.T) {
	eachCompiler(t, func(t *testing.T, compiler string) {
		w := workspace(t, "kernels")
		w.Must("test", compiler, bazeltest.Flag("archs=sm_80,sm_86:compute_80,sm_90,compute_90,gfx90a:xnack+,gfx1100"), "//kernels:all")
		for _, form := range []string{"", "_rdc"} {
			holds(t, w.Bin("kernels/cuda"+form), "sm_80,sm_86,sm_90", everyKind...)
			holds(t, w.Bin("kernels/hip"+form), "gfx1100,gfx90a:xnack+", everyKind...)
			// With RDC the PTX stays in each source's own fatbin.
			expect.Contains(t, cuobjdump(t, "-all", "-ptx", w.Bin("kernels/cuda"+form)), ".target sm_90", "plain_kernel")
		}
	})
}

func TestPTXAlone(t *testing.T) {
	w := workspace(t, "diamond")
	w.Must("test", bazeltest.Flag("archs=compute_80"), "//diamond:cuda_check", "//diamond:cuda_test", "//diamond:cuda")
	expect.Contains(t, cuobjdump(t, "-all", "-ptx", w.Bin("diamond/cuda")), "top_kernel", "second_base_kernel")
}

func TestDiamondOfRDCLibraries(t *testing.T) {
	eachCompiler(t, func(t *testing.T, compiler string) {
		w := workspace(t, "diamond")
		w.Must("test", compiler, "//diamond:all")
		for _, language := range languages {
			for _, program := range []string{"", "_test", "_archives_test", "_plain_test"} {
				holds(t, w.Bin("diamond/"+language+program), defaultArch[language], "top_kernel", "first_base_kernel", "second_base_kernel", "base_table")
			}
		}
	})
}

func TestHIPOnNVIDIA(t *testing.T) {
	w := workspace(t)
	w.Write("saxpy/BUILD.bazel", `load("@rules_offload//rules:defs.bzl", "hip_test", "offload_check_test")
hip_test(name = "saxpy", srcs = ["saxpy.hip"], rdc = True)
offload_check_test(name = "check", deps = [":saxpy"])
`)
	w.Write("saxpy/saxpy.hip", `#include <hip/hip_runtime.h>
__global__ void saxpy_kernel(float* y) { y[hipThreadIdx_x] *= 2; }
int main() {
  float* y;
  if (hipMalloc(&y, 4) == hipSuccess) hipLaunchKernelGGL(saxpy_kernel, 1, 1, 0, 0, y);
}
`)
	w.Must("test", bazeltest.Flag("hip_platform=nvidia"), "//saxpy:all")
	holds(t, w.Bin("saxpy/saxpy"), "sm_80", "saxpy_kernel")
	expect.Lacks(t, llvm(t, "llvm-readelf", "-d", w.Bin("saxpy/saxpy")), "amdhip64")
}

func TestHopperKernels(t *testing.T) {
	w := workspace(t, "hopper")
	archs := bazeltest.Flag("archs=sm_80,sm_90a")
	w.Must("test", archs, "//hopper:all")
	found := symbols(t, w.Bin("hopper/hopper"))
	expect.Contains(t, found["sm_90a"], "everywhere_kernel", "guarded_kernel", "cluster_kernel", "wgmma_kernel")
	expect.Contains(t, found["sm_80"], "everywhere_kernel")
	expect.Lacks(t, found["sm_80"], "guarded_kernel", "cluster_kernel", "wgmma_kernel")
	expect.Contains(t, cuobjdump(t, "-elf", w.Bin("hopper/hopper")), "EIATTR_CTA_PER_CLUSTER")

	// The host pass saw the highest architecture, and so registers the guarded kernel that sm_80 lacks.
	expect.Contains(t, w.MustFail("test", archs, "//hopper:strict_check"), "guarded_kernel<1>", "sm_80", "allow")
	expect.Contains(t, w.MustFail("build", archs, withClang, "//hopper:cluster"), "this clang has no __cluster_dims__: use nvcc")

	// With no architecture that suits it, a narrowed library is skipped.
	w.Must("build", "//hopper:all")
	expect.Contains(t, w.MustFail("build", "//hopper:wgmma"), "incompatible")
}

func TestNothingOnThePathIsRun(t *testing.T) {
	w := workspace(t, "diamond")
	decoys := filepath.Join(filepath.Dir(w.Dir), "decoys")
	if err := os.MkdirAll(decoys, 0o777); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{
		"clang", "clang++", "lld", "ld.lld", "llvm-objcopy", "clang-offload-bundler", "nvcc", "cicc", "cudafe++", "ptxas",
		"nvlink", "fatbinary", "nvidia-smi", "nvptx-arch", "amdgpu-arch", "offload-arch", "rocm_agent_enumerator",
	} {
		if err := os.WriteFile(filepath.Join(decoys, name), []byte("#!/bin/sh\necho ran the decoy $0 >&2\nexit 1\n"), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	for _, compiler := range []string{bazeltest.Flag("cuda_compiler=nvcc"), withClang} {
		out := w.Must("build", compiler, "--action_env=PATH="+decoys+":/usr/bin:/bin", "//diamond:cuda_left_link", "//diamond:hip_left_link")
		expect.Lacks(t, out.Output, "decoy")
	}
}
