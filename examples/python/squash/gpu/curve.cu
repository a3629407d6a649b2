#include "squash/gpu/curve.h"

namespace squash {

__host__ __device__ float Curve(float x) { return x / (1 + (x < 0 ? -x : x)); }

}  // namespace squash
