// A matrix product, for which hipBLASLt takes a kernel from its data files.
#include <hipblaslt/hipblaslt.h>

#include "libraries/pretend_gpu.h"

int main() {
  constexpr int n = 256;
  static short a[n * n], b[n * n], c[n * n];
  const float one = 1;
  hipblasLtHandle_t handle;
  hipblasLtMatrixLayout_t layout;
  hipblasLtMatmulDesc_t product;
  if (hipblasLtCreate(&handle) || hipblasLtMatrixLayoutCreate(&layout, HIP_R_16F, n, n, n) || hipblasLtMatmulDescCreate(&product, HIPBLAS_COMPUTE_32F, HIP_R_32F)) return 1;
  if (hipblasLtMatmul(handle, product, &one, a, layout, b, layout, &one, c, layout, c, layout, nullptr, nullptr, 0, nullptr)) return 2;
  return launches ? 0 : 3;
}
