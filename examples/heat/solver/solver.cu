#include "heat/solver/solver.h"

#include <utility>

#include "heat/flux/flux.h"
#include "heat/material/material.h"
#include "heat/runtime/runtime.h"
#include "heat/source/source.h"

namespace heat {

static __global__ void Step(const float* before, float* after, int size) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= size * size) return;
  const int x = cell % size, y = cell / size;
  after[cell] = before[cell] + Inflow(before, x, y, size) + Heating(x, y, size);
}

bool HasGpu() {
  int gpus = 0;
  return GPU(GetDeviceCount)(&gpus) == GPU(Success) && gpus > 0;
}

std::vector<float> Solve(const Problem& problem) {
  const int cells = problem.size * problem.size;
  const size_t bytes = cells * sizeof(float);
  SetConductivities(problem.left, problem.right);
  float *before = nullptr, *after = nullptr;
  Check(GPU(Malloc)(&before, bytes));
  Check(GPU(Malloc)(&after, bytes));
  Check(GPU(Memset)(before, 0, bytes));

  for (int step = 0; step < problem.steps; ++step) {
    Step<<<(cells + 255) / 256, 256>>>(before, after, problem.size);
    Check(GPU(GetLastError)());
    std::swap(before, after);
  }

  std::vector<float> plate(cells);
  Check(GPU(Memcpy)(plate.data(), before, bytes, GPU(MemcpyDeviceToHost)));
  Check(GPU(Free)(before));
  Check(GPU(Free)(after));
  return plate;
}

}  // namespace heat
