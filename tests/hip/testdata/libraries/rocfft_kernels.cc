// A transform, for which rocFFT has the HIP runtime compile its kernels.
#include <rocfft/rocfft.h>

#include "libraries/pretend_gpu.h"

int main() {
  const size_t n = 64;
  static float values[2 * n];
  void* buffers[] = {values};
  rocfft_plan plan;
  if (rocfft_setup() || rocfft_plan_create(&plan, rocfft_placement_inplace, rocfft_transform_type_complex_forward, rocfft_precision_single, 1, &n, 1, nullptr)) return 1;
  launches = 0;
  if (rocfft_execute(plan, buffers, nullptr, nullptr)) return 2;
  return launches ? 0 : 3;
}
