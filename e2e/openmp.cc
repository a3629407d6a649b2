#include <omp.h>

int main() {
  int on_device = 0;
#pragma omp target map(on_device)
  on_device = !omp_is_initial_device();
  return on_device ? 0 : 1;
}
