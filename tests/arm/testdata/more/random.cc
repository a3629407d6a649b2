#include <curand.h>

#include <cstdio>

int main() {
  int version = 0;
  curandGetVersion(&version);
  std::printf("cuRAND %d\n", version);
}
