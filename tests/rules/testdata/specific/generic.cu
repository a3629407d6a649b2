__global__ void generic_kernel() {}
