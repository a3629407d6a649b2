// Conduction between neighbouring cells.
#pragma once

#include "heat/runtime/runtime.h"

namespace heat {

// Returns the heat that a cell gains from its neighbours in one step. The plate's edges are insulated.
__device__ float Inflow(const float* plate, int x, int y, int size);

}  // namespace heat
