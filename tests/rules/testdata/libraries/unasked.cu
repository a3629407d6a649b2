#include <cub/block/block_reduce.cuh>
#include <thrust/complex.h>

__global__ void square(thrust::complex<float>* z) { *z *= *z; }
