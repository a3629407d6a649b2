#include "diamond/api.h"
__constant__ int base_table[2];
__device__ int base_one() { return base_table[0]; }
static __global__ void first_base_kernel() {}
void launch_first() { first_base_kernel<<<1, 1>>>(); }
