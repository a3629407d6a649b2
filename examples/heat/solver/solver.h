// Runs the simulation. Plain C++ may include this header.
#pragma once

#include <vector>

namespace heat {

struct Problem {
  int size;  // cells along each side
  int steps;
  float left, right;  // conductivities, below 0.25
};

bool HasGpu();

// Returns each cell's temperature, row by row. Throws std::runtime_error if the GPU fails.
std::vector<float> Solve(const Problem& problem);

}  // namespace heat
