#pragma omp declare target
int Next(int x) { return x + 1; }
#pragma omp end declare target
