#pragma omp declare target
int Next(int x);
int Threads(int wanted);
#pragma omp end declare target

int Region(int x) {
#pragma omp target parallel map(x)
  x = Threads(Next(x));
  return x;
}
