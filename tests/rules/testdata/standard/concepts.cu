#include <concepts>

#include "gpu/gpu.h"

static_assert(__cplusplus >= 202002L && FROM_COPT == 1, "");

template <std::integral T>
__global__ void integral_kernel(T* out) { *out = 1; }
void launch(int* out) { integral_kernel<<<1, 1>>>(out); }
