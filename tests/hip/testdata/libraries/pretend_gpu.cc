// Stands in front of the HIP runtime, so that a library sees one GPU and goes to look for its kernels. It runs none.
#include "libraries/pretend_gpu.h"

#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>
#include <string>

int launches = 0;

struct ihipModule_t {
  std::string code;  // empty where the names cannot be read
};

hipError_t hipGetDeviceProperties(hipDeviceProp_t* gpu, int) {
  *gpu = {};
  std::strcpy(gpu->gcnArchName, "gfx90a:sramecc+:xnack-");
  gpu->multiProcessorCount = 110;
  gpu->warpSize = 64;
  gpu->maxThreadsPerBlock = 1024;
  gpu->sharedMemPerBlock = gpu->maxSharedMemoryPerMultiProcessor = 65536;
  gpu->totalGlobalMem = 1ull << 36;
  for (int axis = 0; axis < 3; axis++) gpu->maxThreadsDim[axis] = 1024, gpu->maxGridSize[axis] = 1 << 30;
  return hipSuccess;
}

hipError_t hipModuleLoad(hipModule_t* module, const char* path) {
  std::ostringstream code;
  if (!(code << std::ifstream(path).rdbuf())) return hipErrorFileNotFound;
  std::printf("loaded %s\n", path);
  const bool compressed = code.str().rfind("CCOB", 0) == 0;
  *module = new ihipModule_t{compressed ? "" : code.str()};
  return hipSuccess;
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* code) {
  if (std::memcmp(code, "\177ELF", 4) != 0) return hipErrorInvalidImage;
  std::printf("loaded a code object from memory\n");
  *module = new ihipModule_t;
  return hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  *function = reinterpret_cast<hipFunction_t>(module);
  return module->code.empty() || module->code.find(name) != std::string::npos ? hipSuccess : hipErrorNotFound;
}

hipError_t hipGetDeviceCount(int* count) { return *count = 1, hipSuccess; }
hipError_t hipGetDevice(int* device) { return *device = 0, hipSuccess; }
hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t which, int) { return *value = which == hipDeviceAttributePhysicalMultiProcessorCount ? 110 : 0, hipSuccess; }
hipError_t hipRuntimeGetVersion(int* version) { return *version = HIP_VERSION, hipSuccess; }
hipError_t hipMalloc(void** memory, size_t size) { return *memory = std::calloc(size, 1), hipSuccess; }
hipError_t hipStreamCreate(hipStream_t* stream) { return *stream = nullptr, hipSuccess; }
hipError_t hipModuleLaunchKernel(hipFunction_t, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, hipStream_t, void**, void**) { return launches++, hipSuccess; }
extern "C" hipError_t hipExtModuleLaunchKernel(hipFunction_t, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, size_t, hipStream_t, void**, void**, hipEvent_t, hipEvent_t, unsigned) {
  return launches++, hipSuccess;
}

hipError_t hipFree(void*) { return hipSuccess; }
hipError_t hipGetLastError() { return hipSuccess; }
hipError_t hipMemcpy(void*, const void*, size_t, hipMemcpyKind) { return hipSuccess; }
hipError_t hipMemset(void*, int, size_t) { return hipSuccess; }
hipError_t hipModuleUnload(hipModule_t) { return hipSuccess; }
hipError_t hipSetDevice(int) { return hipSuccess; }
hipError_t hipStreamSynchronize(hipStream_t) { return hipSuccess; }
