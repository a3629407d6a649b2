// A kernel that needs weight.cu.
#include "gpu.h"

namespace blur {
__device__ int weight(int);
}

__global__ void filter(int* p) { *p = blur::weight(*p); }
