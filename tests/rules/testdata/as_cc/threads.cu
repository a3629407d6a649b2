#include <omp.h>
int team_under_gcc();
int main() {
  omp_set_num_threads(3);
  int threads = 0;
#pragma omp parallel reduction(+ : threads)
  threads++;
  return threads != 3 || team_under_gcc() != 3;
}
