// Uses a function, a variable and a kernel of another source.
#include "linked.h"

static __global__ void Local(double* out) { out[threadIdx.x] = Force(out[threadIdx.x]) + stiffness[1]; }

int main() {
  double* out = Start();
  const double values[2] = {1.5, 0.25};
  CHECK(GPU(MemcpyToSymbol)(stiffness, values, sizeof values));
  Ramp<2><<<1, kThreads>>>(out);
  Local<<<1, kThreads>>>(out);
  Print("function", out);
#if !defined(__clang__) || defined(__HIP__)  // for CUDA, clang declares it as a function, which nvlink refuses
  Relax<<<1, kThreads>>>(out);
  Print("kernel", out);
#endif
  RunLibrary(out);
}
