#pragma omp declare target
int Cube(int x) { return x * x * x; }
#pragma omp end declare target
