#include <hip/hip_runtime.h>
#include <hiprand/hiprand_kernel.h>

__global__ void Noise(float* out) {
  hiprandStatePhilox4_32_10_t state;
  hiprand_init(1, threadIdx.x, 0, &state);
  out[threadIdx.x] = hiprand_uniform(&state);
}

int main() { Noise<<<1, 1>>>(nullptr); }
