#include "app/runtime.h"

__global__ void Widen(const char* in, int* out) { *out = *in; }
