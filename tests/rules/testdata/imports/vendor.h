#pragma once
#include "gpu/gpu.h"
__device__ int vendor_scale(int x);
void vendor_launch();
