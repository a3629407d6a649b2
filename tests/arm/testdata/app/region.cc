#include <omp.h>

#include <cstdio>

#include "app/types.h"

int main() {
  Sample samples[2] = {{char(200), 0, L'a', 1}, {char(100), 0, L'b', 20}};
  int sum = 0, on_host = 1;
#pragma omp target map(to : samples) map(tofrom : sum, on_host)
  {
    for (const Sample& sample : samples) sum += sample.tag + sample.value;
    on_host = omp_is_initial_device();
  }
  std::printf("sum %d, on the host %d\n", sum, on_host);
}
