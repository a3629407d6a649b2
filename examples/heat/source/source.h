// A heating wire along the middle row.
#pragma once

#include "heat/runtime/runtime.h"

namespace heat {

// Returns the heat that the wire gives a cell in one step.
__device__ float Heating(int x, int y, int size);

}  // namespace heat
