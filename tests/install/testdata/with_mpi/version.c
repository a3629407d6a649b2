#include <mpi.h>

int mpi_version(void) {
  int version, minor;
  MPI_Get_version(&version, &minor);
  return version;
}
