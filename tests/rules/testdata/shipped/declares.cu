// With nothing else in it, llvm-objcopy --update-section made this source's object unreadable.
__host__ __device__ void defined_elsewhere(int*);
__host__ __device__ void forward(int* p) { defined_elsewhere(p); }
