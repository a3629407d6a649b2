#include "heat/source/source.h"

#include "heat/material/material.h"

namespace heat {

__device__ float Heating(int x, int y, int size) { return y == size / 2 ? Conductivity(x, size) : 0; }

}  // namespace heat
