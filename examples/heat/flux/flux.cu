#include "heat/flux/flux.h"

#include "heat/material/material.h"

namespace heat {

static __device__ float From(const float* plate, int x, int y, int other_x, int other_y, int size) {
  if (other_x < 0 || other_y < 0 || other_x == size || other_y == size) return 0;
  const float conductivity = fminf(Conductivity(x, size), Conductivity(other_x, size));
  return conductivity * (plate[other_y * size + other_x] - plate[y * size + x]);
}

__device__ float Inflow(const float* plate, int x, int y, int size) {
  return From(plate, x, y, x - 1, y, size) + From(plate, x, y, x + 1, y, size) + From(plate, x, y, x, y - 1, size) +
         From(plate, x, y, x, y + 1, size);
}

}  // namespace heat
