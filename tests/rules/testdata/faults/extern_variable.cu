extern __device__ int elsewhere;
__global__ void reader_kernel(int* out) { *out = elsewhere; }
