#include "diamond/api.h"
__device__ int base_two() { return base_table[1]; }
// Nothing refers to this file's host half, or to this kernel.
__global__ void second_base_kernel() {}
