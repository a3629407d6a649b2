//go:build all

package toolkits

import (
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/tests/bazeltest"
)

func TestEachPinnedCUDA(t *testing.T) {
	locks, _ := filepath.Glob(filepath.Join(bazeltest.Checkout(), "rules/private/toolkits/locks/cuda-*.json"))
	if len(locks) == 0 {
		t.Fatal("no lock files were found")
	}
	for _, lock := range locks {
		version := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(lock), "cuda-"), ".json")
		t.Run(version, func(t *testing.T) {
			w := workspace(t, "offload.cuda(version = %q)", version)
			w.Write("version/BUILD.bazel", `load("@rules_offload//rules:defs.bzl", "cuda_binary")
cuda_binary(name = "version", srcs = ["version.cu"], deps = ["@rules_offload//rules/libs:thrust"])`)
			w.Write("version/version.cu", `#include <thrust/pair.h>
#include <cstdio>
int main() { std::printf("%d.%d %d.%d", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10); }`)
			w.Must("test", flag("archs=sm_80,compute_90"), "//app:cuda_check", "//app:cuda_image", "//version")
			contains(t, tool(t, w.Bin("version/version")), version+" "+version)
			w.Must("test", flag("archs=sm_80"), flag("device_lto"), "//app:cuda_check")
			w.Must("test", flag("archs=sm_80"), flag("cuda_compiler=clang"), "//app:cuda_check")
		})
	}
}
