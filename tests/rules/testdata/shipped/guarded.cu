#include "gpu/gpu.h"

template <class T>
__global__ void fill(T* p) { *p = 1; }

int main() {
  fill<int><<<1, 1>>>(nullptr);
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)
  fill<float><<<1, 1>>>(nullptr);
#endif
}
