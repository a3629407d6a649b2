// café
#include "gpu/gpu.h"
__global__ void untidy_kernel() {}
