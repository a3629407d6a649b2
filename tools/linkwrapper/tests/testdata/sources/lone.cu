// A kernel that no other device code refers to.
#include "gpu.h"

__global__ void lone(int* p) { *p = 7; }
