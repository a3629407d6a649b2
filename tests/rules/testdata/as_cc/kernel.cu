#include "gpu/gpu.h"
__global__ void multiply_add(float* p) { p[0] = p[1] * p[2] + p[3]; }
