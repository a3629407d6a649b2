#include "gpu/gpu.h"
__global__ void ordinary_kernel() {}
#ifndef HOST_HALF
__global__ void forgotten_kernel() {}
#endif
