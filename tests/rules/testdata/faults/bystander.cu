#include "gpu/gpu.h"
namespace other { __device__ int weight(int x) { return x; } }
