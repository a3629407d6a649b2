// Calls one library in a way that needs no GPU. With an argument, the library is expected to be absent.
#include <cstdio>
#include <cstring>

#include HEADER

#define EXPECT(condition) \
  if (!(condition)) return std::printf("not so: %s\n", #condition), 1

static bool names_a_file(const char* text) { return std::strstr(text, ".so") != nullptr; }

int main(int argc, char**) {
  const bool absent = argc > 1;
  int version = 0;
  const char* text = "";
#if defined(CUDNN_MAJOR)
  cudnnTensorDescriptor_t tensor;  // made by a part that cuDNN opens at this call
  EXPECT(cudnnCreateTensorDescriptor(&tensor) == (absent ? CUDNN_STATUS_NOT_INITIALIZED : CUDNN_STATUS_SUCCESS));
  EXPECT(cudnnGetVersion() == (absent ? 0 : CUDNN_VERSION));
  EXPECT(absent || (cudnnCnnVersionCheck() == CUDNN_STATUS_SUCCESS && cudnnAdvVersionCheck() == CUDNN_STATUS_SUCCESS));
  EXPECT(names_a_file(cudnnGetErrorString(CUDNN_STATUS_NOT_INITIALIZED)) == absent);
#elif defined(NCCL_MAJOR)
  EXPECT(ncclGetVersion(&version) == (absent ? ncclSystemError : ncclSuccess));
  EXPECT(absent || version == NCCL_VERSION_CODE);
  EXPECT(names_a_file(ncclGetErrorString(ncclSystemError)) == absent);
#elif defined(CUPTI_API_VERSION)
  uint32_t api = 0;
  EXPECT(cuptiGetVersion(&api) == (absent ? CUPTI_ERROR_NOT_INITIALIZED : CUPTI_SUCCESS));
  EXPECT(absent || api == CUPTI_API_VERSION);
  EXPECT(cuptiGetResultString(CUPTI_ERROR_NOT_INITIALIZED, &text) == CUPTI_SUCCESS && names_a_file(text) == absent);
#elif defined(NVML_API_VERSION)
  EXPECT((nvmlInit() == NVML_ERROR_LIBRARY_NOT_FOUND) == absent);
  EXPECT(names_a_file(nvmlErrorString(NVML_ERROR_LIBRARY_NOT_FOUND)) == absent);
#elif defined(NPP_VER_MAJOR)
  EXPECT(absent ? !nppGetLibVersion() : nppGetLibVersion()->major == NPP_VER_MAJOR);
  EXPECT(nppiSet_8u_C1R_Ctx(0, nullptr, 0, {1, 1}, {}) == (absent ? NPP_ERROR : NPP_NULL_POINTER_ERROR));
#elif defined(NVJPEG_VER_MAJOR)
  EXPECT(nvjpegGetProperty(MAJOR_VERSION, &version) == (absent ? NVJPEG_STATUS_NOT_INITIALIZED : NVJPEG_STATUS_SUCCESS));
  EXPECT(absent || version == NVJPEG_VER_MAJOR);
#elif defined(CUFILEOP_BASE_ERR)
  EXPECT(cuFileGetVersion(&version).err == (absent ? CU_FILE_DRIVER_NOT_INITIALIZED : CU_FILE_SUCCESS));
#elif defined(CUTENSOR_VERSION)
  cutensorHandle_t handle;
  EXPECT(cutensorGetVersion() == (absent ? 0 : CUTENSOR_VERSION));
  EXPECT(!absent || cutensorCreate(&handle) == CUTENSOR_STATUS_NOT_INITIALIZED);
#elif defined(CUSOLVER_VERSION)
  EXPECT(cusolverGetProperty(MAJOR_VERSION, &version) == (absent ? CUSOLVER_STATUS_NOT_INITIALIZED : CUSOLVER_STATUS_SUCCESS));
  EXPECT(absent || version == CUSOLVER_VER_MAJOR);
#elif defined(__CUDA_PROFILER_API_H__)
  EXPECT(cudaProfilerStop() != cudaErrorInvalidValue);
#else
  EXPECT((cuInit(0) == CUDA_ERROR_SHARED_OBJECT_INIT_FAILED) == absent);
  EXPECT(cuGetErrorString(CUDA_ERROR_SHARED_OBJECT_INIT_FAILED, &text) == CUDA_SUCCESS && names_a_file(text) == absent);
#endif
  (void)absent, (void)version, (void)text, (void)names_a_file;
}
