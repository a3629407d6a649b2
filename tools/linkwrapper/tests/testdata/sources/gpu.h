// What the sources here need of CUDA and HIP. With -DBARE, clang compiles them
// without the toolkits' headers, which take nearly all of a compile's time.
#pragma once

#if defined(BARE)
#define __constant__ __attribute__((constant))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
struct dim3 {
  dim3(unsigned x = 1) : x(x), y(1), z(1) {}
  unsigned x, y, z;
};
extern "C" {
int __cudaPushCallConfiguration(dim3, dim3, unsigned long = 0, void* = 0);
int __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void* = 0);
int cudaLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
}
#elif defined(__HIP__)
#include <hip/hip_runtime.h>
#endif
