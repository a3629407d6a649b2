#include "heat/material/material.h"

namespace heat {

__constant__ float conductivities[2];

void SetConductivities(float left, float right) {
  const float both[] = {left, right};
  Check(GPU(MemcpyToSymbol)(conductivities, both, sizeof both));
}

__device__ float Conductivity(int x, int size) { return conductivities[x >= size / 2]; }

}  // namespace heat
