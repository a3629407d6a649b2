#include <omp.h>

#include <cstdio>
#include <thread>

__global__ void Unused() {}

int main() {
  int count = 0;
  std::thread([&count] {
#pragma omp parallel num_threads(3)
#pragma omp single
    count = omp_get_num_threads();
  }).join();
  std::printf("threads %d\n", count);
}
