#include "app/runtime.h"

__global__ void Scale(double* x) { *x *= 3.14L; }
