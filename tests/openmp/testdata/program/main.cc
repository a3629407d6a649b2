#include <omp.h>

#include <cstdio>

#include "program/sums/sums.h"
#include "program/weights/weights.h"
#include "scaled.h"

int main() {
  int on_host = -1, weight = 0;
  // Only the device's copy is set, so a region that fell back on the host would give other numbers.
  bias = 1;
#pragma omp target update to(bias)
  bias = 1000;
#pragma omp target map(from : on_host, weight)
  {
    on_host = omp_is_initial_device();
    weight = Weight(3);
  }
  std::printf("initial=%d weight=%d sum=%ld norm=%.3f scaled=%d,%.1f\n", on_host, weight, SumOfWeights(10), Norm(3, 4), Scaled(7), Scaled(0.5));
}
