// Each kind of name that the host registers.
#include "gpu.h"

__constant__ int table[4];
__device__ int counter;

static __global__ void internal(int* p) { *p = table[*p]; }

namespace {
__global__ void anonymous(int* p) { *p = counter; }
}

template <typename T>
__global__ void generic(T* p) {
  *p = T(2);
}

void launch_all() {
  internal<<<1, 1>>>(nullptr);
  anonymous<<<1, 1>>>(nullptr);
  generic<float><<<1, 1>>>(nullptr);
}
