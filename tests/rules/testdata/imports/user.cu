#include "imports/vendor.h"
__global__ void user_kernel(int* out) { *out = vendor_scale(*out); }
#ifdef LAUNCH
void (*volatile launch)() = vendor_launch;
#endif
int main() { return 0; }
