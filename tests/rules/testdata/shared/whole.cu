#include "gpu/gpu.h"
static __global__ void whole_kernel() {}
int NAME(int* out) {
  if (out) whole_kernel<<<1, 1>>>();
  return 1;
}
