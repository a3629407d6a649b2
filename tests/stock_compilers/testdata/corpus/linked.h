// What linked.cu and linked_library.cu share.
#pragma once

#include "gpu.h"

extern __constant__ double stiffness[2];
__device__ double Force(double stretch);
__global__ void Relax(double* out);
void RunLibrary(double* out);

// Both sources instantiate it.
template <int kStep>
__global__ void Ramp(double* out) {
  out[threadIdx.x] = kStep * threadIdx.x;
}
