#include "kernels/weight.h"

__global__ void OwnKernel(float* out) { *out = Weight(threadIdx.x + 1); }

const char* Own() {
  OwnKernel<<<1, 1>>>(nullptr);
  return LastError();
}
