#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif
__device__ int never_shipped();
__global__ void unwanted_kernel(int* out) { *out = never_shipped(); }
