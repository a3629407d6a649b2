#include "app/runtime.h"
#include "app/types.h"

__device__ int Weigh(const Sample& sample) { return sample.tag + sample.value; }
