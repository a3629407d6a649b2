#include "diamond/api.h"
__device__ int right() { return base_one() + base_two(); }
