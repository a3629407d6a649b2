// As in code that a library instantiates only for the GPUs that have its instructions.
template <int N>
__global__ void guarded_kernel() {}

__global__ void everywhere_kernel() {}

void launch() {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
  guarded_kernel<1><<<1, 1>>>();
#endif
}
