#include "weight.h"

__constant__ int weights[4] = {1, 3, 3, 1};

__device__ int weight(int index) { return weights[index % 4]; }
