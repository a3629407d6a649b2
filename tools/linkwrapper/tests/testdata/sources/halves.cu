// Host and device disagree when only one is compiled with -DEXTRA.
#include "gpu.h"

__global__ void common() {}

#ifdef EXTRA
__device__ int extra_variable;
__global__ void extra(float) {}
#endif
