#pragma once

#include <cuda_fp16.h>

// Sets c = a * b on the current GPU, for n by n matrices in its memory, and reports whether the kernel started.
// a and c are stored by rows, and b by columns.
bool MultiplyAnywhere(int n, const __half* a, const __half* b, float* c);
