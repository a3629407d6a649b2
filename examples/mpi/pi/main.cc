// Each rank takes a share of the slices. Its device sums most of them, and its host threads the rest.
#include <mpi.h>
#include <omp.h>

#include <cmath>
#include <cstdio>

#include "pi/slices.h"

// Gives the ranks of one node different devices, or -1 where there is none.
static int ChooseDevice() {
  MPI_Comm node;
  int place = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &place);
  MPI_Comm_free(&node);
  const int devices = CountDevices();
  return devices ? place % devices : -1;
}

int main(int argc, char** argv) {
  int provided = 0, rank = 0, ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const int device = ChooseDevice();
  const int begin = 1LL * kSlices * rank / ranks, end = 1LL * kSlices * (rank + 1) / ranks;
  const int middle = device < 0 ? begin : end - (end - begin) / 8;
  double sum = device < 0 ? 0 : SumOnDevice(device, begin, middle);
  int threads = 0;
#pragma omp parallel reduction(+ : sum, threads)
  {
    threads = 1;
#pragma omp for
    for (int slice = middle; slice < end; ++slice) sum += Area(slice);
  }
  std::printf("rank %d of %d: %d slices on a device, %d on %d threads\n", rank, ranks, middle - begin, end - middle, threads);

  double pi = 0;
  MPI_Allreduce(&sum, &pi, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  const bool right = std::fabs(pi - std::acos(-1.0)) < 1e-10;
  if (rank == 0) std::printf("pi: %.10f, which is %s\n", pi, right ? "right" : "WRONG");
  MPI_Finalize();
  return right ? 0 : 1;
}
