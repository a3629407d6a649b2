#pragma once

#include "kernels/runtime.h"

__device__ float Weight(int i);
