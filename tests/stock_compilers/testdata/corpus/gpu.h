// What the corpus needs of CUDA and HIP, under one set of names.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#ifdef __HIP__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#else
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#endif

#define CHECK(call) Check(call, #call)

inline void Check(GPU(Error_t) error, const char* call) {
  if (error != GPU(Success)) {
    fprintf(stderr, "%s: %s\n", call, GPU(GetErrorString)(error));
    exit(1);
  }
}

// Each kernel runs as one block of this many threads, and each thread gives one number.
constexpr int kThreads = 8;

// Returns room on the GPU for those numbers. Without a GPU the program ends, with the status 77.
inline double* Start() {
  int count = 0;
  const GPU(Error_t) error = GPU(GetDeviceCount)(&count);
  if (error != GPU(Success) || count == 0) {
    fprintf(stderr, "no GPU: %s\n", GPU(GetErrorString)(error));
    exit(77);
  }
  double* numbers;
  CHECK(GPU(Malloc)(&numbers, kThreads * sizeof *numbers));
  CHECK(GPU(Memset)(numbers, 0, kThreads * sizeof *numbers));
  return numbers;
}

// Waits for the last launch, and prints its numbers with every digit.
inline void Print(const char* title, const double* numbers) {
  CHECK(GPU(GetLastError)());
  CHECK(GPU(DeviceSynchronize)());
  double copy[kThreads];
  CHECK(GPU(Memcpy)(copy, numbers, sizeof copy, GPU(MemcpyDeviceToHost)));
  printf("%s:", title);
  for (double number : copy) printf(" %.17g", number);
  printf("\n");
}
