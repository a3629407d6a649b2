// Two equal stars circle each other. After half a period they have changed places.
#include <omp.h>

#include <cmath>
#include <cstdio>

#include "nbody/leapfrog/leapfrog.h"

int main() {
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();

  std::vector<Body> stars = {{1, 1, 0, 0, 0.5}, {1, -1, 0, 0, -0.5}};
  Advance(stars, 2 * M_PI, 200);
  const double error = std::hypot(stars[0].x + 1, stars[0].y) + std::hypot(stars[1].x - 1, stars[1].y);
  std::printf("ran on %s; the stars are %.5f from where Kepler puts them\n", on_host ? "the host" : "a device", error);
  return !on_host && error < 0.005 ? 0 : 1;
}
