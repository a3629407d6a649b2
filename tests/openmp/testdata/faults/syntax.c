void Broken(void) {
#pragma omp target map(to : nothing)
  {}
}
