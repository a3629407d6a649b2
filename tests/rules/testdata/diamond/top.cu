#include "diamond/api.h"
__global__ void top_kernel(int* out) { *out = left() + right(); }
int top(int* out) {
  if (out) top_kernel<<<1, 1>>>(out);
  return 40;
}
