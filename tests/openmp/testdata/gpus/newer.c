#pragma omp declare target
int newer_count;
#pragma omp end declare target

void Newer(int device) {
#pragma omp target device(device)
  ++newer_count;
}
