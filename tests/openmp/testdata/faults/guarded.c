int Guarded(void) {
  int x = 0;
#pragma omp target map(tofrom : x)
  x += 1;
#ifndef __AMDGCN__
#pragma omp target map(tofrom : x)
  x += 2;
#endif
  return x;
}
