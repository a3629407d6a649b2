// Integrates 4 / (1 + x^2) from 0 to 1, which gives pi.
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace {

constexpr int kNoGpu = 77;
constexpr int kThreads = 256;

__global__ void Integrate(int slices, double* total) {
  __shared__ double sums[kThreads];
  double sum = 0;
  for (int i = blockIdx.x * kThreads + threadIdx.x; i < slices; i += gridDim.x * kThreads) {
    const double x = (i + 0.5) / slices;
    sum += 4 / (1 + x * x);
  }
  sums[threadIdx.x] = sum;
  for (unsigned half = kThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, sums[0] / slices);
}

void Check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "pi: %s\n", cudaGetErrorString(error));
  std::exit(EXIT_FAILURE);
}

}  // namespace

int main() {
  int gpus = 0;
  if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) {
    std::puts("pi: no GPU was found");
    return kNoGpu;
  }

  double* total = nullptr;
  Check(cudaMalloc(&total, sizeof *total));
  Check(cudaMemset(total, 0, sizeof *total));
  Integrate<<<128, kThreads>>>(1 << 22, total);
  Check(cudaGetLastError());
  double pi = 0;
  Check(cudaMemcpy(&pi, total, sizeof pi, cudaMemcpyDeviceToHost));
  Check(cudaFree(total));

  const bool right = std::fabs(pi - std::acos(-1.0)) < 1e-10;
  std::printf("pi: %.12f, which is %s\n", pi, right ? "right" : "WRONG");
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
