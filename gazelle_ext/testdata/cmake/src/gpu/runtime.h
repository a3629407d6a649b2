#pragma once
#include <wave/config.h>
#ifdef WAVE_HIP
#include <hip/hip_runtime.h>
#endif

__device__ float damp(float height);
