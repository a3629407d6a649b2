__host__ __device__ void defined_elsewhere(int* p) { *p = 0; }
__host__ __device__ void forward(int*);
__global__ void forwarding_kernel(int* p) { forward(p); }

int main() {
  int status = 1;
  forward(&status);
  return status;
}
