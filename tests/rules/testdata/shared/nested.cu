__global__ void child_kernel() {}
__global__ void parent_kernel() { child_kernel<<<1, 1>>>(); }
