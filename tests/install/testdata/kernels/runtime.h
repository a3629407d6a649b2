#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>
inline const char* LastError() { return hipGetErrorName(hipGetLastError()); }
#else
inline const char* LastError() { return cudaGetErrorName(cudaGetLastError()); }
#endif
