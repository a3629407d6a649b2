// Kernels whose names the compiler makes up, and parameters that need padding.
#include "gpu.h"

struct alignas(16) Padded {
  char tag;
  double weight;
  short steps[3];
};

namespace {
struct Square {
  __device__ double operator()(int x) const { return x * x; }
};

__global__ void Unnamed(double* out) { out[threadIdx.x] = 100 + threadIdx.x; }
}  // namespace

static __global__ void Internal(char a, double* out, short b, Padded padded, bool c, float4 d) {
  out[threadIdx.x] = a + b + c + padded.tag + padded.weight * padded.steps[threadIdx.x % 3] + d.w;
}

extern "C" __global__ void __launch_bounds__(kThreads) Reverse(double* out) {
  __shared__ double staged[kThreads];
  staged[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = staged[kThreads - 1 - threadIdx.x];
}

template <typename Function, int kScale>
__global__ void Apply(Function function, double* out) {
  out[threadIdx.x] = kScale * function(threadIdx.x);
}

template <typename... Terms>
__global__ void Sum(double* out, Terms... terms) {
  out[threadIdx.x] = (threadIdx.x + ... + terms);
}

int main() {
  double* out = Start();
  Unnamed<<<1, kThreads>>>(out);
  Print("anonymous", out);
  Internal<<<1, kThreads>>>(1, out, 20, Padded{3, 0.5, {2, 4, 8}}, true, make_float4(0, 0, 0, 0.25f));
  Print("static", out);
  Reverse<<<1, kThreads>>>(out);
  Print("extern C", out);
  Apply<Square, 3><<<1, kThreads>>>(Square(), out);
  Print("template", out);
  Sum<<<1, kThreads>>>(out, 'a', 0.5, 7LL);
  Print("variadic", out);
}
