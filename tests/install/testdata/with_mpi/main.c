#include <stdio.h>

int mpi_version(void);

int main(void) { printf("MPI %d\n", mpi_version()); }
