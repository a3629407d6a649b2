#include "gpu/gpu.h"

template <int>
__global__ void common_kernel() {}

__attribute__((used)) static void launch() { common_kernel<1><<<1, 1>>>(); }
