#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

__global__ void KERNEL(int* x) { *x = 1; }
