#ifdef DECLARED
#pragma omp declare target
#endif
int Callee(int x) { return x + 1; }
#ifdef DECLARED
#pragma omp end declare target
#endif
