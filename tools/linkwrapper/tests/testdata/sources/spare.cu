// A function that nothing needs.
#include "gpu.h"

__device__ int spare(int x) { return x - 1; }
