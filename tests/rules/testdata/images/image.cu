#include "gpu/gpu.h"
extern "C" __global__ void image_kernel(int* out) { *out = 1; }
