// A launch from a kernel, which brings in NVIDIA's device runtime.
__global__ void child() {}

__global__ void parent() { child<<<1, 1>>>(); }

int main(int count, char**) {
  if (count > 1) parent<<<1, 1>>>();
}
