#include <cstdio>

int main() {
  int value = 0;
#pragma omp target map(value)
  value = 1;
  std::printf("%s %d\n", __FILE__, value);
}
