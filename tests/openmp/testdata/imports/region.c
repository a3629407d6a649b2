int Cube(int x);

int SumOfCubes(int count) {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 1; i <= count; ++i) sum += Cube(i);
  return sum;
}
