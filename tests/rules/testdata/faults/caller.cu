#include "gpu/gpu.h"
namespace blur { __device__ int weight(int); }
__global__ void caller_kernel(int* out) { *out = blur::weight(*out); }
