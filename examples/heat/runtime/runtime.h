// Gives CUDA's and HIP's runtime one spelling: GPU(Malloc) is cudaMalloc or hipMalloc.
#pragma once

#include <stdexcept>

#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#else
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#endif

namespace heat {

inline void Check(GPU(Error_t) error) {
  if (error != GPU(Success)) throw std::runtime_error(GPU(GetErrorString)(error));
}

}  // namespace heat
