#pragma once
#include "gpu/gpu.h"

extern __constant__ int base_table[2];
__device__ int base_one();
__device__ int base_two();
__device__ int left();
__device__ int right();
