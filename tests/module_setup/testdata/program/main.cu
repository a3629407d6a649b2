#include "weight.h"

extern "C" __global__ void apply_weights(int* values) { values[threadIdx.x] *= weight(threadIdx.x); }

int main() {}
