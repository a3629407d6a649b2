// The operator's CUDA form. No code names it, so its library has alwayslink.
#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

__global__ void Softsign(float* values, int64_t count) {
  int64_t i = blockIdx.x * int64_t{blockDim.x} + threadIdx.x;
  if (i < count) values[i] /= 1 + fabsf(values[i]);
}

static at::Tensor SoftsignOnCuda(const at::Tensor& x) {
  constexpr int kThreads = 256;
  c10::cuda::CUDAGuard guard(x.device());
  at::Tensor result = x.clone(at::MemoryFormat::Contiguous);
  Softsign<<<result.numel() / kThreads + 1, kThreads, 0, c10::cuda::getCurrentCUDAStream()>>>(result.data_ptr<float>(), result.numel());
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return result;
}

TORCH_LIBRARY_IMPL(squash, CUDA, library) { library.impl("softsign", &SoftsignOnCuda); }
