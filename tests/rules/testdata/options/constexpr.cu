constexpr int square(int x) { return x * x; }
__global__ void constexpr_kernel(int* data) { *data = square(*data); }
