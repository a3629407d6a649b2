#include <thrust/device_ptr.h>

#include <cstdio>

// The other source does not see the list, and must agree on this type's name.
int sum(thrust::device_ptr<int> from);
int narrow_sum(int* from);

__global__ void unused() {}

int main(int argc, char**) {
  for (int arch : {__CUDA_ARCH_LIST__}) std::printf("%d ", arch);
  return argc > 1 ? sum(thrust::device_ptr<int>()) + narrow_sum(nullptr) : 0;
}
