#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_runtime.h>
#endif
__global__ void app_kernel() {}
int main() { return 0; }
