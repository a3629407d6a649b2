#include <mpi.h>

int has(const char* name);

int main(void) {
  int version, minor;
  return !(has("tables/first.txt") && has("folder/second.txt") && MPI_Get_version(&version, &minor) == MPI_SUCCESS && version == MPI_VERSION);
}
