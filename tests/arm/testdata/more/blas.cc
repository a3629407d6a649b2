#include <hipblas/hipblas.h>

#include <cstdio>

int main() { std::puts(hipblasStatusToString(HIPBLAS_STATUS_ALLOC_FAILED)); }
