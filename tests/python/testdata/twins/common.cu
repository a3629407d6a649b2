#include "twins/common.h"

__device__ int total;

__global__ void Common() { ++total; }

int CountCall() {
  static int calls;
  return ++calls;
}

const void* CommonKernel() { return reinterpret_cast<const void*>(Common); }
