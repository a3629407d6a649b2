// Gives CUDA's and HIP's runtime one spelling: GPU(Malloc) is cudaMalloc or hipMalloc.
#pragma once

#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#else
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#endif
