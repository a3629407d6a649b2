#ifdef CXXOPT
#error cxxopts reached C
#endif

#pragma omp begin declare target
int FromC(void) { return CONLYOPT; }
#pragma omp end declare target
