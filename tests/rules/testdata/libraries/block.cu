#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_runtime.h>

#include <hipcub/block/block_reduce.hpp>
#include <rocprim/intrinsics/thread.hpp>
namespace cub = hipcub;
#else
#include <cub/block/block_reduce.cuh>
#endif

__global__ void block_kernel(int* data) {
  using Reduce = cub::BlockReduce<int, 64>;
  __shared__ Reduce::TempStorage scratch;
  data[threadIdx.x] = Reduce(scratch).Sum(data[threadIdx.x]);
}
