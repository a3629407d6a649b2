#include "kernels/fill.h"

#include "kernels/runtime.h"

__global__ void FillKernel(float* out) { *out = 1; }

const char* Fill() {
  FillKernel<<<1, 1>>>(nullptr);
  return LastError();
}
