#include <cstdio>

__global__ void idle() {}

int main(int argc, char**) {
  if (argc > 1) idle<<<1, 1>>>();
  int runtime = 0;
  cudaRuntimeGetVersion(&runtime);
  std::printf("nvcc %d, headers %d, runtime %d, selected %d", __CUDACC_VER_MAJOR__, CUDART_VERSION / 1000, runtime / 1000, SELECTED);
}
