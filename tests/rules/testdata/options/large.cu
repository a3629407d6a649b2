#include "gpu/gpu.h"

__device__ int sparse_table[1 << 18] = {1};
__global__ void large_kernel(int* data) { *data = sparse_table[*data]++; }

int main() { return 0; }
