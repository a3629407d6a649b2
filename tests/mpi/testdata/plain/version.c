#include <mpi.h>
// It needs mpi.h first.
#include <mpi-ext.h>

#ifndef MPIX_CUDA_AWARE_SUPPORT
#error "mpi-ext.h lacks the headers that it includes"
#endif

int matches_header(void) {
  int version, minor;
  return MPI_Get_version(&version, &minor) == MPI_SUCCESS && version == MPI_VERSION;
}
