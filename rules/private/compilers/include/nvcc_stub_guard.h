/* Included before each source in nvcc's host pass.

   nvcc launches a kernel template through a stub that it specializes for each kernel
   that the device pass made. Any other launch compiles to cudaLaunchKernel(0, 0, 0, 0, 0, 0).
   This overload takes those calls, and leaves the stub's name for the check to find. */
#pragma GCC system_header

#pragma push_macro("cudaLaunchKernel")
#undef cudaLaunchKernel
static inline cudaError_t cudaLaunchKernel(int, int, int, int, int, int, const char* stub = __builtin_FUNCTION()) {
  asm volatile("" : : "r"(stub));
#pragma pop_macro("cudaLaunchKernel")
  return cudaLaunchKernel((const void*)0, dim3(0), dim3(0), (void**)0, (size_t)0, (cudaStream_t)0);
}
