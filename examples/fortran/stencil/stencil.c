#include "fortran/stencil/stencil.h"

#include <omp.h>

int stencil_second_difference(int n, const double* u, double* result) {
  int on_device = 0;
#pragma omp target teams distribute parallel for map(to : u[0 : n]) map(from : result[0 : n - 2]) reduction(| : on_device)
  for (int i = 1; i < n - 1; ++i) {
    result[i - 1] = u[i - 1] - 2 * u[i] + u[i + 1];
    on_device |= !omp_is_initial_device();
  }
  return on_device;
}
