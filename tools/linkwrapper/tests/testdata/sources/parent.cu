// Dynamic parallelism, which needs the device runtime.
__global__ void child() {}

__global__ void parent() { child<<<1, 1>>>(); }
