#include <omp.h>
#include <stdio.h>

int Cube(int x);
int SumOfCubes(int count);

int main(void) {
  int cube;
#pragma omp target map(from : cube)
  cube = omp_is_initial_device() ? -1 : Cube(3);
  printf("cube=%d sum=%d\n", cube, SumOfCubes(4));
  return 0;
}
