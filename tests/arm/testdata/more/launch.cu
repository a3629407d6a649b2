__global__ void Child(int* out) { *out = 1; }
__global__ void Parent(int* out) { Child<<<1, 1>>>(out); }

int main(int argc, char**) {
  if (argc > 1) Parent<<<1, 1>>>(nullptr);
}
