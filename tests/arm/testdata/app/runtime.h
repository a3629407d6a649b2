#pragma once
#ifdef __HIP__
#include <hip/hip_runtime.h>
#define cudaRuntimeGetVersion hipRuntimeGetVersion
#endif
