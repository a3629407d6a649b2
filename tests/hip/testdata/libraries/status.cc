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
  char text[256] = "";
#if defined(IS_HIPBLAS)
  EXPECT(names_a_file(hipblasStatusToString(HIPBLAS_STATUS_NOT_INITIALIZED)) == absent);
  EXPECT(hipblasSscal(nullptr, 0, nullptr, nullptr, 1) == HIPBLAS_STATUS_NOT_INITIALIZED);
#ifdef WITH_SOLVER
  EXPECT(hipblasSgetrf(nullptr, 0, nullptr, 1, nullptr, nullptr) == HIPBLAS_STATUS_NOT_INITIALIZED);
#else
  EXPECT(absent || hipblasSgetrf(nullptr, 0, nullptr, 1, nullptr, nullptr) == HIPBLAS_STATUS_NOT_SUPPORTED);
#endif
#elif defined(IS_HIPBLASLT)
  hipblasLtMatrixLayout_t layout = nullptr;
  EXPECT(hipblasLtMatrixLayoutCreate(&layout, HIP_R_16F, 8, 8, 8) == HIPBLAS_STATUS_SUCCESS && layout);
#elif defined(IS_HIPFFT)
  EXPECT(hipfftGetProperty(HIPFFT_MAJOR_VERSION, &version) == (absent ? HIPFFT_SETUP_FAILED : HIPFFT_SUCCESS));
  EXPECT(absent || version == hipfftVersionMajor);
#elif defined(IS_HIPRAND)
  EXPECT(hiprandGetVersion(&version) == (absent ? HIPRAND_STATUS_INITIALIZATION_FAILED : HIPRAND_STATUS_SUCCESS));
  EXPECT(absent || version > 0);
#elif defined(IS_HIPSOLVER)
  hipsolverSyevjInfo_t info;
  EXPECT(hipsolverCreateSyevjInfo(&info) == (absent ? HIPSOLVER_STATUS_NOT_INITIALIZED : HIPSOLVER_STATUS_SUCCESS));
#elif defined(IS_HIPSPARSE)
  hipsparseMatDescr_t matrix;
  EXPECT(hipsparseCreateMatDescr(&matrix) == (absent ? HIPSPARSE_STATUS_NOT_INITIALIZED : HIPSPARSE_STATUS_SUCCESS));
  EXPECT(names_a_file(hipsparseGetErrorString(HIPSPARSE_STATUS_NOT_INITIALIZED)) == absent);
#elif defined(IS_MIOPEN)
  miopenTensorDescriptor_t tensor;
  size_t bytes = 0;
  EXPECT(miopenCreateTensorDescriptor(&tensor) == (absent ? miopenStatusNotInitialized : miopenStatusSuccess));
  EXPECT(absent || (!miopenSet4dTensorDescriptor(tensor, miopenFloat, 2, 3, 5, 7) && !miopenGetTensorNumBytes(tensor, &bytes) && bytes == 840));
  EXPECT(names_a_file(miopenGetErrorString(miopenStatusNotInitialized)) == absent);
#elif defined(IS_RCCL)
  EXPECT(ncclGetVersion(&version) == (absent ? ncclSystemError : ncclSuccess));
#elif defined(IS_ROCBLAS)
  EXPECT(rocblas_get_version_string(text, sizeof text) == (absent ? rocblas_status_internal_error : rocblas_status_success));
  EXPECT(absent || text[0] == '0' + ROCBLAS_VERSION_MAJOR);
  EXPECT(names_a_file(rocblas_status_to_string(rocblas_status_internal_error)) == absent);
#elif defined(IS_ROCFFT)
  EXPECT(rocfft_get_version_string(text, sizeof text) == (absent ? rocfft_status_failure : rocfft_status_success));
  EXPECT(absent || std::strchr(text, '.'));
#elif defined(IS_ROCRAND)
  EXPECT(rocrand_get_version(&version) == (absent ? ROCRAND_STATUS_INTERNAL_ERROR : ROCRAND_STATUS_SUCCESS));
  EXPECT(absent || version == ROCRAND_VERSION);
#elif defined(IS_ROCSOLVER)
  EXPECT(rocsolver_get_version_string(text, sizeof text) == (absent ? rocblas_status_internal_error : rocblas_status_success));
  EXPECT(absent || text[0] == '0' + ROCSOLVER_VERSION_MAJOR);
#elif defined(IS_ROCSPARSE)
  rocsparse_mat_descr matrix;
  EXPECT(rocsparse_create_mat_descr(&matrix) == (absent ? rocsparse_status_internal_error : rocsparse_status_success));
  EXPECT(names_a_file(rocsparse_get_status_name(rocsparse_status_internal_error)) == absent);
#else
  EXPECT(roctx_version_major() == ROCTX_VERSION_MAJOR);
  EXPECT(roctxRangePushA("outer") == 0 && roctxRangePushA("inner") == 1 && roctxRangePop() == 1);
#endif
  (void)absent, (void)version, (void)text, (void)names_a_file;
}
