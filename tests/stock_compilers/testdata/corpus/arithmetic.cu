// Numbers whose last digits show how the compiler fuses and rounds.
#include <math.h>

#include "gpu.h"

__global__ void Single(double* out, float a, float b) {
  const float x = a + threadIdx.x / b;
  out[threadIdx.x] = x * a + sinf(x) * b + sqrtf(x) + tgammaf(x);
}

__global__ void Double(double* out, double a, double b) {
  const double x = a + threadIdx.x / b;
  out[threadIdx.x] = x * a + erfc(x) * b + log(x);
}

int main() {
  double* out = Start();
  Single<<<1, kThreads>>>(out, 1.1f, 3.3f);
  Print("float", out);
  Double<<<1, kThreads>>>(out, 1.1, 3.3);
  Print("double", out);
}
