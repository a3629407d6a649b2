// Kernels that are instantiated with lambdas, which both halves must number alike.
#include "gpu.h"

template <typename Function>
__global__ void Tabulate(double* out, Function function) {
  out[threadIdx.x] = function(threadIdx.x);
}

template <typename T>
void Scaled(double* out, T factor) {
  Tabulate<<<1, kThreads>>>(out, [=] __device__(int i) { return factor * i; });
  Print("in a template", out);
}

int main() {
  double* out = Start();
  char shift = 3;
  double slope = 1.5;
  Tabulate<<<1, kThreads>>>(out, [] __device__(int i) { return i * i; });
  Print("no capture", out);
  Tabulate<<<1, kThreads>>>(out, [=] __host__ __device__(int i) { return shift + slope * i; });
  Print("captures", out);
  Scaled(out, 7);
  Scaled(out, 0.125f);
}
