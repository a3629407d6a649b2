// A plate whose left and right halves are of two materials.
#pragma once

#include "heat/runtime/runtime.h"

namespace heat {

void SetConductivities(float left, float right);

__device__ float Conductivity(int x, int size);

}  // namespace heat
