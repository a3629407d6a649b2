#pragma once

// A target region in a template in a header, which two sources instantiate.
template <typename T>
T Scaled(T value) {
#pragma omp target map(tofrom : value)
  value *= 3;
  return value;
}
