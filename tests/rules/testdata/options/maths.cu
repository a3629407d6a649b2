#include <cassert>

#include "gpu/gpu.h"

#ifndef KERNEL
#define KERNEL maths_kernel
#endif

__global__ void KERNEL(float* data) {
  assert(data);
  data[0] = sinf(data[1]) / data[2];
}

#ifdef HOST_NAME
void HOST_NAME() {}
#endif
