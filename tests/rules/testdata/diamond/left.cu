#include "diamond/api.h"
__device__ int left() { return base_one(); }
