#include "imports/vendor.h"
__global__ void user_kernel(int* out) { *out = vendor_scale(*out); }
int main(int argc, char**) {
  if (argc > 1) vendor_launch();
}
