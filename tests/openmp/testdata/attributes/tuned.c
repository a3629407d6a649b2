#include <omp.h>

#ifndef __FAST_MATH__
#define __FAST_MATH__ 0
#endif

#pragma omp declare target
int IsFast(void) { return __FAST_MATH__; }

/* Needs the team of a region in another library. */
void CountThreads(int *count) {
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) *count = omp_get_num_threads();
}
#pragma omp end declare target
