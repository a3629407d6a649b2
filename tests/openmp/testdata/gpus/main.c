#include <stdlib.h>

void Newer(int device);

#pragma omp declare target
int count;
#pragma omp end declare target

static void Common(int device) {
#pragma omp target device(device)
  ++count;
}

/* Each argument is a region's initial and a device's number, such as c0 or n1. */
int main(int argc, char **argv) {
  for (int i = 1; i < argc; ++i) (argv[i][0] == 'n' ? Newer : Common)(atoi(argv[i] + 1));
  return 0;
}
