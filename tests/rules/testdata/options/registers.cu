#include "gpu/gpu.h"

__global__ void hungry_kernel(float* data) {
  float live[64];
#pragma unroll
  for (int i = 0; i < 64; ++i) live[i] = data[i * 32 + threadIdx.x];
  __syncthreads();
#pragma unroll
  for (int i = 0; i < 64; ++i) data[i * 32 + threadIdx.x] = live[63 - i] * live[i] + live[(i + 7) % 64];
}
