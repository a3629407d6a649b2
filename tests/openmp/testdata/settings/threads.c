#include <omp.h>

/* A nested region needs the state that the assumptions take away. */
#pragma omp declare target
int Threads(int count) {
#pragma omp parallel
  count += omp_get_level();
  return count;
}
#pragma omp end declare target
