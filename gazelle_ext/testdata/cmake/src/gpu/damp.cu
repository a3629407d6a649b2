#include "runtime.h"

__device__ float damp(float height) { return height / 2; }
