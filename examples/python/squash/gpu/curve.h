#pragma once

#include "squash/gpu/runtime.h"

namespace squash {

// x / (1 + |x|)
__host__ __device__ float Curve(float x);

}  // namespace squash
