#pragma once
#ifdef __HIP__
#include <hip/hip_runtime.h>
#define cudaGetDeviceCount hipGetDeviceCount
#define cudaRuntimeGetVersion hipRuntimeGetVersion
#endif
