#include "diamond/api.h"
extern "C" __global__ void linked_kernel(int* out) { *out = left(); }
