// Heats an insulated plate, and checks the result against what physics demands.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "heat/solver/solver.h"

namespace {

constexpr int kNoGpu = 77;

bool Report(const char* name, double got, double want) {
  const bool right = std::fabs(got - want) <= 1e-3 * want;
  std::printf("heat: the %s is %.4f, which is %s\n", name, got, right ? "right" : "WRONG");
  return right;
}

// Far from the other material, heat that was added n steps ago has spread to a variance of 2 k n.
double Spread(const std::vector<float>& plate, int size, int x) {
  double heat = 0, moment = 0;
  for (int y = 0; y < size; ++y) {
    heat += plate[y * size + x];
    moment += plate[y * size + x] * std::pow(y - size / 2, 2);
  }
  return moment / heat;
}

}  // namespace

int main() {
  if (!heat::HasGpu()) {
    std::puts("heat: no GPU was found");
    return kNoGpu;
  }
  const heat::Problem problem = {256, 100, 0.2f, 0.05f};
  const std::vector<float> plate = heat::Solve(problem);

  const double added = problem.steps * (problem.left + problem.right) * problem.size / 2;
  bool right = Report("total heat", std::accumulate(plate.begin(), plate.end(), 0.0), added);
  right &= Report("spread on the left", Spread(plate, problem.size, 0), problem.left * (problem.steps - 1));
  right &= Report("spread on the right", Spread(plate, problem.size, problem.size - 1), problem.right * (problem.steps - 1));
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
