// Dynamic parallelism: a kernel launches a kernel, through the device runtime.
#include "gpu.h"

__global__ void Child(double* out, int base) { out[threadIdx.x] = base + threadIdx.x; }

__global__ void Parent(double* out) { Child<<<1, kThreads>>>(out, 40); }

int main() {
  double* out = Start();
  Parent<<<1, 1>>>(out);
  Print("nested", out);
}
