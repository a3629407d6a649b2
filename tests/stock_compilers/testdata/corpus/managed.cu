// Variables that the host and the GPU share.
#include "gpu.h"

__managed__ int total = 1000;
__managed__ double samples[kThreads];

__global__ void Accumulate(double* out) {
  out[threadIdx.x] = 2 * samples[threadIdx.x];
  atomicAdd(&total, threadIdx.x);
}

int main() {
  double* out = Start();
  for (int i = 0; i < kThreads; ++i) samples[i] = i + 0.25;
  Accumulate<<<1, kThreads>>>(out);
  Print("managed", out);
  printf("total: %d\n", total);
}
