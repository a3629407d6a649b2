#include "bare/bare.h"

extern __managed__ int total;

__global__ void clear() { total = 0; }
