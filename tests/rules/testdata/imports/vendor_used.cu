#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif
__device__ int vendor_scale(int x) { return 3 * x; }
__global__ void vendor_kernel() {}
