#include <complex>
#include <cstdio>

#ifdef CONLYOPT
#error conlyopts reached C++
#endif
#ifndef HOST_COPT
#define HOST_COPT 0
#endif

#pragma omp begin declare target
extern "C" int FromC(), IsFast();
extern "C" void CountThreads(int* count);

struct Constructed {
  Constructed() : value(FromC() + 3) {}
  int value;
} constructed;
#pragma omp end declare target

int main() {
  const int want[] = {1, 2, 3, 4, 5, 6, 0, 1, 2, 8, -1, 202111};
  int got[12];
#pragma omp target map(from : got)
  {
    int threads = 0;
    CountThreads(&threads);
    const std::complex<double> i(0, COPT);
    const int values[] = {COPT,     DEFINE,  LOCAL_DEFINE,      CLANG_COPT,          FromC(), CXXOPT, HOST_COPT,
                          IsFast(), threads, constructed.value, int((i * i).real()), _OPENMP};
    for (int n = 0; n < 12; ++n) got[n] = values[n];
  }
  int wrong = HOST_COPT != 7 || IsFast();
  for (int n = 0; n < 12; ++n) {
    if (got[n] != want[n]) wrong += std::printf("value %d is %d on the device, want %d\n", n, got[n], want[n]);
  }
  return wrong != 0;
}
