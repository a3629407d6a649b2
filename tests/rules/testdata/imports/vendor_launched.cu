#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif
// Only host code refers to this member.
static __global__ void launched_kernel() {}
void vendor_launch() { launched_kernel<<<1, 1>>>(); }
