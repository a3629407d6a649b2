#include <cuda.h>
CUresult own_init(unsigned) { return CUDA_SUCCESS; }
