package bench

import (
	"fmt"
	"strconv"
	"strings"
)

// tileSource is device-heavy, as the kernels of an inference library are, and includes neither Thrust nor CUB.
const tileSource = `#include <cuda_runtime.h>
namespace unit@I@ {
template <typename T, int TILE, int DEPTH>
__global__ void tile_product(const T* a, const T* b, T* c, int n) {
  __shared__ T sa[DEPTH][TILE * 4], sb[DEPTH][TILE * 4];
  T acc[TILE][TILE] = {};
  for (int k0 = 0; k0 < n; k0 += DEPTH) {
#pragma unroll
    for (int k = 0; k < DEPTH; ++k) {
      sa[k][threadIdx.x] = a[(k0 + k) * n + threadIdx.x];
      sb[k][threadIdx.x] = b[(k0 + k) * n + threadIdx.x] + T(@I@);
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < DEPTH; ++k)
#pragma unroll
      for (int i = 0; i < TILE; ++i)
#pragma unroll
        for (int j = 0; j < TILE; ++j) acc[i][j] += sa[k][threadIdx.y * TILE + i] * sb[k][threadIdx.z * TILE + j];
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < TILE; ++i)
#pragma unroll
    for (int j = 0; j < TILE; ++j) c[(threadIdx.y * TILE + i) * n + threadIdx.z * TILE + j] = acc[i][j];
}
template <typename T>
void launch_all(T* p, int n) {
  tile_product<T, 4, 16><<<1, 16>>>(p, p, p, n);
  tile_product<T, 6, 16><<<1, 24>>>(p, p, p, n);
  tile_product<T, 8, 16><<<1, 32>>>(p, p, p, n);
  tile_product<T, 8, 32><<<1, 32>>>(p, p, p, n);
}
}  // namespace unit@I@
void run@I@(void* p) {
  const int n = 64;  // HOST_EDIT
  unit@I@::launch_all(static_cast<float*>(p), n);
  unit@I@::launch_all(static_cast<double*>(p), n);
  unit@I@::launch_all(static_cast<int*>(p), n);
}
`

// tinySource costs little but the compiler's start and its headers.
const tinySource = `#include <cuda_runtime.h>
__global__ void scale@I@(float* p) { p[threadIdx.x] *= @I@; }
void run@I@(void* p) { scale@I@<<<1, 32>>>(static_cast<float*>(p)); }
`

// thrustSource has what most users of those libraries call: a transform, a reduction and a scan.
const thrustSource = `#include <cub/cub.cuh>
#include <thrust/device_vector.h>
#include <thrust/transform_reduce.h>
struct Square@I@ {
  __host__ __device__ float operator()(float x) const { return x * x + @I@; }
};
void run@I@(void* p) {
  thrust::device_vector<float> values(64);
  float* sums = static_cast<float*>(p);
  *sums = thrust::transform_reduce(values.begin(), values.end(), Square@I@(), 0.f, thrust::plus<float>());
  size_t bytes = 0;
  cub::DeviceScan::InclusiveSum(p, bytes, values.data().get(), sums, 64);
}
`

// workload returns count copies of a source, and a main that calls them, by file name.
func workload(source string, count int, language string) map[string]string {
	if language == "hip" {
		source = strings.Replace(source, "cuda_runtime.h", "hip/hip_runtime.h", 1)
	}
	files := map[string]string{}
	var declarations, calls string
	for i := range count {
		files[fmt.Sprintf("unit%d.cu", i)] = strings.ReplaceAll(source, "@I@", strconv.Itoa(i))
		declarations += fmt.Sprintf("void run%d(void*);\n", i)
		calls += fmt.Sprintf("  run%d(nullptr);\n", i)
	}
	files["main.cu"] = declarations + "int main() {\n" + calls + "}\n"
	return files
}
