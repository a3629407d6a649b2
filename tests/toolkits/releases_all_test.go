//go:build all

package toolkits

import (
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func TestEachPinnedCUDA(t *testing.T) {
	locks, _ := filepath.Glob(filepath.Join(bazeltest.Checkout(), "rules/private/toolkits/locks/cuda-*.[0-9].json"))
	if len(locks) == 0 {
		t.Fatal("no lock files were found")
	}
	for _, lock := range locks {
		version := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(lock), "cuda-"), ".json")
		t.Run(version, func(t *testing.T) {
			w := workspace(t, "offload.cuda(version = %q)", version)
			w.Write("version/BUILD.bazel", `load("@rules_offload//rules:defs.bzl", "cuda_binary", "offload_check_test")
cuda_binary(name = "version", srcs = ["private.cu", "version.cu"], deps = ["@rules_offload//rules/libs:thrust"])
cuda_binary(name = "relocatable", srcs = ["private.cu", "version.cu"], rdc = True, deps = ["@rules_offload//rules/libs:thrust"])
offload_check_test(name = "check", deps = [":relocatable", ":version"])`)
			// Its kernel is named after the module, on which the passes over a source with no external definition must agree.
			w.Write("version/private.cu", `namespace {
__global__ void hidden() {}
void (*volatile launch)() = [] { hidden<<<1, 1>>>(); };
}`)
			w.Write("version/version.cu", `#include <thrust/pair.h>
#include <cstdio>
int main() { std::printf("%d.%d %d.%d", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10); }`)
			w.Must("test", bazeltest.Flag("archs=sm_80,compute_90"), "//app:cuda_check", "//app:cuda_image", "//version:all")
			expect.Contains(t, bazeltest.Tool(t, w.Bin("version/version")), version+" "+version)
			for setting, first := range map[string]string{"compress=size": "12.6", "device_lto": "12.8"} {
				if command := []string{"test", bazeltest.Flag("archs=sm_80"), bazeltest.Flag(setting), "//app:cuda_check"}; version >= first {
					w.Must(command...)
				} else {
					expect.Contains(t, w.MustFail(command...), "needs CUDA "+first+" or later")
				}
			}
			w.Must("test", bazeltest.Flag("archs=sm_80"), bazeltest.Flag("cuda_compiler=clang"), "//app:cuda_check")
		})
	}
}
