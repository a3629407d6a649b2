#include "gpu/gpu.h"

// nvcc names private kernels after the first external definition, which here only one half sees.
#ifndef __CUDA_ARCH__
int host_only_definition() { return 1; }
#endif

__constant__ int table[4];
static __device__ int counter;

__global__ void plain_kernel(int* out) { *out = table[1]; }
static __global__ void static_kernel(int* out) { *out = table[2]; }
namespace {
__global__ void anonymous_kernel(int* out) { *out = table[3]; }
}
template <int N>
__global__ void template_kernel(int* out) { *out = N; }
template <class F>
__global__ void lambda_kernel(int* out, F f) { *out = f(); }

void launch(int* out) {
  (void)GPU(MemcpyToSymbol)(counter, out, sizeof(int));
  plain_kernel<<<1, 1>>>(out);
  static_kernel<<<1, 1>>>(out);
  anonymous_kernel<<<1, 1>>>(out);
  template_kernel<7><<<1, 1>>>(out);
  lambda_kernel<<<1, 1>>>(out, [] __device__() { return counter; });
}
