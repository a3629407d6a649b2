#include "gemm/generic.h"

__global__ void Multiply(int n, const __half* a, const __half* b, float* c) {
  int row = blockIdx.x;
  for (int column = threadIdx.x; column < n; column += blockDim.x) {
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += __half2float(a[row * n + k]) * __half2float(b[column * n + k]);
    c[row * n + column] = sum;
  }
}

bool MultiplyAnywhere(int n, const __half* a, const __half* b, float* c) {
  Multiply<<<n, 128>>>(n, a, b, c);
  return cudaGetLastError() == cudaSuccess;
}
