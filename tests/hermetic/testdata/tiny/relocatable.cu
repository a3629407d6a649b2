#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

// Compilers name these after the source's path, unless told otherwise.
static __constant__ int offset = 1;

namespace {
__global__ void shift(int* value) { *value += offset; }
}

void launch_shift(int* value) { shift<<<1, 1>>>(value); }
