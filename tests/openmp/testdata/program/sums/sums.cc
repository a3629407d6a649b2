#include "sums.h"

#include <cmath>

#include "program/weights/weights.h"
#include "scaled.h"

long SumOfWeights(int count) {
  long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < count; ++i) sum += Weight(i);
  return sum + Scaled(0);
}

double Norm(double x, double y) {
  double norm;
#pragma omp target map(from : norm)
  norm = std::exp(std::log(x * x + y * y) / 2);
  return norm;
}
