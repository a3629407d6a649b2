int Callee(int x);

int main(void) {
  int x = -1;
#pragma omp target map(tofrom : x)
  x = Callee(x);
  return x;
}
