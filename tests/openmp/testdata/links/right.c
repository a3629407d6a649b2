#include <omp.h>

int Right(void) {
  int value;
#pragma omp target map(from : value)
  value = omp_is_initial_device() ? -1 : 22;
  return value;
}
