#include <nvshmem.h>

#include <cstdio>

// The headers are a release later than the archive, and give this function one more parameter. So it is declared here.
template <class T>
__device__ void nvshmemi_transfer_rma_p(void* remote, T value, int pe);

__global__ void ring(int* slot) {
  void (*put)(void*, int, int) = nvshmemi_transfer_rma_p<int>;
  put(slot, nvshmem_my_pe(), (nvshmem_my_pe() + 1) % nvshmem_n_pes());
}

int main(int argc, char**) {
  if (argc > 1) {  // only linked
    ring<<<1, 1>>>(static_cast<int*>(nvshmem_malloc(sizeof(int))));
  }
  char name[NVSHMEM_MAX_NAME_LEN];
  nvshmem_info_get_name(name);
  std::puts(name);
}
