#include <cmath>

#ifdef __HIP__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#else
#define GPU(name) cuda##name
#endif

#include "pi/slices.h"

static __global__ void SumSlices(int begin, int end, double* total) {
  double sum = 0;
  for (int slice = begin + blockIdx.x * blockDim.x + threadIdx.x; slice < end; slice += gridDim.x * blockDim.x) sum += Area(slice);
  atomicAdd(total, sum);
}

int CountDevices() {
  int gpus = 0;
  return GPU(GetDeviceCount)(&gpus) == GPU(Success) ? gpus : 0;
}

double SumOnDevice(int device, int begin, int end) {
  double *total = nullptr, sum = 0;
  if (GPU(SetDevice)(device) || GPU(Malloc)(&total, sizeof sum) || GPU(Memset)(total, 0, sizeof sum)) return NAN;
  SumSlices<<<64, 256>>>(begin, end, total);
  if (GPU(GetLastError)() || GPU(Memcpy)(&sum, total, sizeof sum, GPU(MemcpyDeviceToHost)) || GPU(Free)(total)) return NAN;
  return sum;
}
