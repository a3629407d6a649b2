// Answers with NVIDIA's own occupancy calculator. It reads lines of
//   sm, warps and KiB of shared memory on a multiprocessor, registers, shared bytes, barriers, threads
// and prints for each the warps that run at once, or -1 for a GPU that the header does not know.
#include <cuda_occupancy.h>

#include <cstdio>

int main() {
  int sm, warps, kib, registers, shared, barriers, threads;
  while (std::scanf("%d %d %d %d %d %d %d", &sm, &warps, &kib, &registers, &shared, &barriers, &threads) == 7) {
    cudaOccDeviceProp gpu;
    gpu.computeMajor = sm / 10;
    gpu.computeMinor = sm % 10;
    gpu.numSms = 1;
    gpu.warpSize = 32;
    gpu.maxThreadsPerBlock = 1024;
    gpu.maxThreadsPerMultiprocessor = 32 * warps;
    gpu.regsPerBlock = gpu.regsPerMultiprocessor = 65536;
    gpu.sharedMemPerBlock = gpu.sharedMemPerBlockOptin = 48 * 1024;
    gpu.sharedMemPerMultiprocessor = kib * 1024;
    gpu.reservedSharedMemPerBlock = sm >= 80 ? 1024 : 0;

    cudaOccFuncAttributes kernel;
    kernel.maxThreadsPerBlock = 1024;
    kernel.numRegs = registers;
    kernel.sharedSizeBytes = shared;
    kernel.numBlockBarriers = barriers;

    cudaOccDeviceState state;
    cudaOccResult result;
    bool known = cudaOccMaxActiveBlocksPerMultiprocessor(&result, &gpu, &kernel, &state, threads, 0) == CUDA_OCC_SUCCESS;
    std::printf("%d\n", known ? result.activeBlocksPerMultiprocessor * ((threads + 31) / 32) : -1);
  }
}
