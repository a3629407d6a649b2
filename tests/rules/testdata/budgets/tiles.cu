#include "gpu/gpu.h"

template <int N>
__device__ void through_a_tile(int* p) {
  __shared__ int tile[N];
  tile[threadIdx.x] = *p;
  __syncthreads();
  *p = tile[p[1]];
}

__global__ void small_tile(int* p) { through_a_tile<256>(p); }
__global__ void large_tile(int* p) { through_a_tile<8192>(p); }

int answer() { return 0; }
