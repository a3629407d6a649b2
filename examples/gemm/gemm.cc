// Multiplies two matrices with the best kernel that the GPU has.
#include <cuda_runtime.h>

#include <cstdio>

#include "gemm/generic.h"
#include "gemm/hopper.h"

int main() {
  cudaDeviceProp gpu;
  if (cudaGetDeviceProperties(&gpu, 0) != cudaSuccess) {
    std::fputs("gemm: no GPU was found\n", stderr);
    return 77;
  }
  constexpr int n = 256;
  __half *a, *b;
  float* c;
  if (cudaMallocManaged(&a, n * n * sizeof *a) || cudaMallocManaged(&b, n * n * sizeof *b) || cudaMallocManaged(&c, n * n * sizeof *c)) return 1;
  for (int i = 0; i < n * n; ++i) {
    a[i] = __float2half(i / n % 7);
    b[i] = __float2half(i / n % 5);
  }
  auto multiply = gpu.major == 9 ? MultiplyOnHopper : MultiplyAnywhere;
  if (!multiply(n, a, b, c) || cudaDeviceSynchronize() != cudaSuccess) return 1;

  int wrong = 0;
  for (int i = 0; i < n * n; ++i) wrong += c[i] != n * (i / n % 7) * (i % n % 5);
  std::printf("gemm: %d wrong elements on %s\n", wrong, gpu.name);
  return wrong != 0;
}
