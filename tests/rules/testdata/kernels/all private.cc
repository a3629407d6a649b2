#include <cstdlib>

#include "gpu/gpu.h"

// With no external definition, nvcc's names would hold a process ID.
namespace {
__global__ void private_kernel() {}
const bool launched = [] {
  if (std::getenv("LAUNCH")) private_kernel<<<1, 1>>>();
  return true;
}();
}
