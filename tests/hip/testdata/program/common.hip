#include "bare/bare.h"

extern "C" __global__ void common(int* out) { *out = 1; }
