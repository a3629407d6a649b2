#include "bare/bare.h"

extern "C" __global__ void narrowed(int* out) { *out = 2; }
