// What these sources need of HIP's headers, which take ten times as long to compile as all the rest.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __managed__ __attribute__((managed))

struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, unsigned long shared, struct ihipStream_t* stream);
