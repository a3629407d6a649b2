#include <cstdio>

#include "app/runtime.h"
#include "app/types.h"

__device__ int Weigh(const Sample& sample);

__global__ void Sum(const Sample* samples, Sample* copy, int* sum) {
  *copy = samples[0];
  *sum = Weigh(samples[0]) + Weigh(samples[1]);
}

int main(int argc, char**) {
  if (argc > 1) Sum<<<1, 1>>>(nullptr, nullptr, nullptr);
  int version = 0;
  (void)cudaRuntimeGetVersion(&version);
  int count = 0;
  (void)cudaGetDeviceCount(&count);
  std::printf("runtime %d\n", version);
}
