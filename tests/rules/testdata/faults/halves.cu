#include "gpu/gpu.h"
#ifndef WIDTH
#define WIDTH 1
#endif
template <int N>
__global__ void sized_kernel() {}
void launch() { sized_kernel<WIDTH><<<1, 1>>>(); }
