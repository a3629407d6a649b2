#include "linked.h"

__constant__ double stiffness[2];

__device__ double Force(double stretch) { return -stiffness[0] * stretch; }

__global__ void Relax(double* out) { out[threadIdx.x] /= 2; }

// The other source has a kernel of this name too.
static __global__ void Local(double* out) { out[threadIdx.x] += 1000; }

void RunLibrary(double* out) {
  Ramp<2><<<1, kThreads>>>(out);
  Local<<<1, kThreads>>>(out);
  Print("library", out);
}
