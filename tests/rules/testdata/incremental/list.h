template <int... Archs>
__global__ void list_kernel() {}

#define ARCHS __CUDA_ARCH_LIST__
