#include "kernels/blur.h"

#include "kernels/weight.h"

__global__ void BlurKernel(float* out) { *out = Weight(threadIdx.x); }

const char* Blur() {
  BlurKernel<<<1, 1>>>(nullptr);
  return LastError();
}
