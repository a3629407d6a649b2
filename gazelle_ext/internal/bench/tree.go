package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// A package has nine libraries of a header and a source each, and two programs.
const (
	libraries       = 9
	filesPerPackage = 2*libraries + 2
	// layers is how deep includes go. A package uses only those of the layer below its own.
	layers = 5
)

const headerText = `// The interface of NAME.
#pragma once
#include <cstddef>
#include <vector>
INCLUDES
namespace NAME {

struct Options {
  int width = 0, height = 0;
  float scale = 1.0f;
};

__device__ float weight(int i);
inline __host__ __device__ int blocks(int n) { return (n + 255) / 256; }
void run(const Options &options, std::vector<float> &values);

}  // namespace NAME
`

const sourceText = `/* The kernels of NAME. */
#include <cuda_runtime.h>
#include <cstdio>
INCLUDES
#define CHECK(call) \
  do { if ((call) != cudaSuccess) std::printf("%s failed\n", #call); } while (0)

namespace NAME {

__device__ float weight(int i) { return 1.0f / (1 + i); }

template <int Tile>
__global__ void __launch_bounds__(256) apply(float *values, int n, float scale) {
  __shared__ float tile[Tile];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = i < n ? values[i] : 0.0f;
  __syncthreads();
  if (i < n) values[i] = scale * tile[Tile - 1 - threadIdx.x] * CALLEE::weight(i);
}

void run(const Options &options, std::vector<float> &values) {
  int n = options.width * options.height;
  float *device = nullptr;
  CHECK(cudaMalloc(&device, n * sizeof(float)));
  CHECK(cudaMemcpy(device, values.data(), n * sizeof(float), cudaMemcpyHostToDevice));
  apply<256><<<blocks(n), 256>>>(device, n, options.scale);
#ifndef NDEBUG
  CHECK(cudaDeviceSynchronize());
#endif
  CHECK(cudaMemcpy(values.data(), device, n * sizeof(float), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(device));
}

}  // namespace NAME
`

const programText = `#include <vector>
INCLUDES
int main() {
  std::vector<float> values(64);
  NAME::run({8, 8, 2.0f}, values);
  return values[0] != 0;
}
`

func folderOf(pkg int) string { return fmt.Sprintf("area%d/pkg%d", pkg/50, pkg) }

// writeTree writes some files, whose sources have a suffix. Each header includes two others and each
// source three, and a quarter of the sources call device code in another package.
func writeTree(root string, files int, suffix string) error {
	random := rand.New(rand.NewPCG(1, 2))
	packages := files / filesPerPackage
	name := func(pkg, lib int) string { return fmt.Sprintf("p%d_l%d", pkg, lib) }
	include := func(pkg, lib int) string { return fmt.Sprintf("#include \"%s/lib%d.h\"\n", folderOf(pkg), lib) }
	for pkg := range packages {
		// below returns the includes of some libraries of the layer below, and the name of the last.
		below := func(count int) (includes, last string) {
			for i := 0; i < count && pkg%layers > 0; i++ {
				other, lib := random.IntN(packages/layers)*layers+pkg%layers-1, random.IntN(libraries)
				includes, last = includes+include(other, lib), name(other, lib)
			}
			return includes, last
		}
		texts := map[string]string{}
		for lib := range libraries {
			includes, _ := below(2)
			texts[fmt.Sprintf("lib%d.h", lib)] = strings.NewReplacer("NAME", name(pkg, lib), "INCLUDES", includes).Replace(headerText)
			includes, callee := below(2)
			if callee == "" || random.IntN(4) > 0 {
				callee = name(pkg, lib)
			}
			texts[fmt.Sprintf("lib%d%s", lib, suffix)] = strings.NewReplacer(
				"NAME", name(pkg, lib), "INCLUDES", include(pkg, lib)+includes, "CALLEE", callee).Replace(sourceText)
		}
		for lib, program := range []string{"tool", "lib1_test"} {
			texts[program+suffix] = strings.NewReplacer("NAME", name(pkg, lib), "INCLUDES", include(pkg, lib)).Replace(programText)
		}
		if err := os.MkdirAll(filepath.Join(root, folderOf(pkg)), 0o777); err != nil {
			return err
		}
		for file, text := range texts {
			if err := os.WriteFile(filepath.Join(root, folderOf(pkg), file), []byte(text), 0o666); err != nil {
				return err
			}
		}
	}
	return os.WriteFile(filepath.Join(root, "MODULE.bazel"), nil, 0o666)
}
