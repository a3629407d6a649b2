// A matrix product, for which rocBLAS takes a kernel from its data files.
#include <hipblas/hipblas.h>

#include "libraries/pretend_gpu.h"

int main() {
  constexpr int n = 256;
  static float a[n * n], b[n * n], c[n * n];
  const float one = 1;
  hipblasHandle_t handle;
  if (hipblasCreate(&handle)) return 1;
  if (hipblasSgemm(handle, HIPBLAS_OP_N, HIPBLAS_OP_N, n, n, n, &one, a, n, b, n, &one, c, n)) return 2;
  return launches ? 0 : 3;
}
