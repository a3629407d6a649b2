#include "kernels/weight.h"

__device__ float weights[3] = {1, 2, 1};

__device__ float Weight(int i) { return weights[i % 3]; }

// No host code refers to this source.
__global__ void ResetWeights() { weights[threadIdx.x] = 1; }
