#include <omp.h>
#include <stdio.h>

int main(void) {
  int on_host;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  printf("initial=%d\n", on_host);
  return 0;
}
