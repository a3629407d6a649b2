#pragma once

#include <cuda_fp16.h>

// As MultiplyAnywhere, on the tensor cores of an sm_90 GPU. n is a multiple of 8.
bool MultiplyOnHopper(int n, const __half* a, const __half* b, float* c);
