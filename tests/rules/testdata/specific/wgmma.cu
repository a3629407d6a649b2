__global__ void wgmma_kernel() { asm volatile("wgmma.fence.sync.aligned;"); }
