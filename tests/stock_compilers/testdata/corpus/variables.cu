// Variables that the host reaches by name.
#include "gpu.h"

__constant__ float coefficients[4];
__constant__ int preset = 11;
__device__ unsigned counter;

static __device__ int mailbox;  // no device code uses it

namespace {
__device__ double offset;
}

template <typename T>
__device__ T seed = T(5);

__global__ void Evaluate(double* out);

int main() {
  double* out = Start();
  const float values[4] = {1, 2, 4, 8};
  const double half = 0.5;
  CHECK(GPU(MemcpyToSymbol)(coefficients, values, sizeof values));
  CHECK(GPU(MemcpyToSymbol)(offset, &half, sizeof half));
  Evaluate<<<1, kThreads>>>(out);
  Print("variables", out);
  unsigned count;
  CHECK(GPU(MemcpyFromSymbol)(&count, counter, sizeof count));
  printf("counter: %u\n", count);
  CHECK(GPU(MemcpyToSymbol)(mailbox, &count, sizeof count));
}

__global__ void Evaluate(double* out) {
  out[threadIdx.x] = coefficients[threadIdx.x % 4] * preset + offset + seed<long>;
  atomicAdd(&counter, threadIdx.x);
}
