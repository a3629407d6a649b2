int sign(int n) {
  if (n < 0)
    return -1;
  return 1;
}
#if defined(__HIP__)
#include <hip/hip_runtime.h>
#endif
#ifndef _OPENMP
__global__ void kernel(int* out) { *out = 1; }
#endif
