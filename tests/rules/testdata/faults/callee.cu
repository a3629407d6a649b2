#include "gpu/gpu.h"
namespace blur { __device__ int weight(int x) { return x + 1; } }
