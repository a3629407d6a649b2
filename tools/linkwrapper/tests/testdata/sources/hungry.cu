// Kernels that each use much of one resource.
#include "gpu.h"

#if defined(BARE)
#define __shared__ __attribute__((shared))
#define __launch_bounds__(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#endif
#if defined(__HIP__)
#define THREAD __builtin_amdgcn_workitem_id_x()
#define BARRIER __builtin_amdgcn_s_barrier()
#else
#define THREAD threadIdx.x
#define BARRIER __syncthreads()
#endif
#define OUT_OF_LINE __device__ __attribute__((noinline))

__constant__ float weights[64];

// Keeps N values alive at once.
template <int N>
__device__ __attribute__((always_inline)) inline void juggle(volatile float* p) {
  float values[N];
#pragma unroll
  for (int i = 0; i < N; ++i) values[i] = p[i];
#pragma unroll
  for (int i = 0; i < N; ++i) p[i] = values[N - 1 - i];
}

OUT_OF_LINE void juggle_apart(float* p) { juggle<300>(p); }
OUT_OF_LINE int descend(int* p, int n) { return n < 2 ? *p : descend(p + 1, n - 1) * descend(p + 2, n - 2) + p[n]; }

extern "C" {
__global__ void lean(float* p) { p[THREAD] = weights[THREAD]; }
__global__ void __launch_bounds__(128) busy(float* p) { juggle<90>(p + THREAD); }
__global__ void __launch_bounds__(1024, 1) spilling(float* p) { juggle<150>(p + THREAD); }
__global__ void calling(float* p) { juggle_apart(p + THREAD); }
__global__ void recursive(int* p) { *p = descend(p, *p); }

__global__ void stacked(int* p) {
  volatile int values[100];
  for (int i = 0; i < *p; ++i) values[i] = i;
  *p = values[p[1]];
}

__global__ void __launch_bounds__(64) tiled(float* p) {
  __shared__ float tile[5000];
  tile[THREAD] = *p;
  BARRIER;
  *p = tile[int(p[1])];
}
}
