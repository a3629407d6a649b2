#include <omp.h>

int Left(void) {
  int value;
#pragma omp target map(from : value)
  value = omp_is_initial_device() ? -1 : 11;
  return value;
}
