#include <stdio.h>

#include "fortran/stencil/stencil.h"

int main(void) {
  const double u[] = {1, 8, 27};
  double result;
  const int on_device = stencil_second_difference(3, u, &result);
  printf("%g, on a device: %d\n", result, on_device);
}
