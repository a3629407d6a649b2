#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

#include <cstdio>
#include <stdexcept>

void launch_shift(int* value);

static __global__ void clear(int* value) { *value = 0; }

int main(int argc, char**) {
  if (argc > 1) {
    clear<<<1, 1>>>(nullptr);
    launch_shift(nullptr);
  }
  try {
    throw std::runtime_error(__FILE__);
  } catch (const std::exception& error) {
    std::puts(error.what());
  }
}
