#include <wave/wave.h>

#include "runtime.h"

__global__ void damp_all(Wave* wave) { wave->height[threadIdx.x] = damp(wave->height[threadIdx.x]); }

template <class F>
__global__ void apply(F f) {
  f();
}

void step(Wave* wave) {
  damp_all<<<1, WAVE_WIDTH>>>(wave);
  apply<<<1, 1>>>([wave] __device__() { wave->height[0] = 0; });
}
