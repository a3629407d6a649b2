/* Runs the code by which an AMD GPU prints, on the host's threads, against the real runtime's server. */
#include <sched.h>
#include <stdio.h>
#include <string.h>

/* The runtime serves an image that has a variable of this name, and fills it in. */
#pragma omp declare target
extern struct Client __llvm_rpc_client;
#pragma omp end declare target

#define __builtin_amdgcn_s_sleep(time) sched_yield()
#include "libc/host_print.h"

struct Client __llvm_rpc_client;

enum { kLanes = 32 };

int main(int argc, char **argv) {
  const int unserved = host_print(kStandardOutput, "before the image is loaded\n", NULL, kLanes);
#pragma omp target
  ++__llvm_rpc_client.locks[127];
#pragma omp target update from(__llvm_rpc_client)

  /* No server reads this flag. */
  if (argc > 1) __llvm_rpc_client.own_flags = (unsigned[4096]){0};

  char text[201] = "";
  memset(text, 'x', 200);
  struct __attribute__((packed)) {
    int number;
    double fraction;
    const char *first, *second;
    long large;
  } mixed = {-7, 2.5, "first", text, 1L << 40};
  const int length = host_print(kStandardOutput, "a format that is longer than a packet's 56 bytes: %d %.2f %s %s %ld\n", &mixed, kLanes);
  host_print(kStandardError, "no arguments\n", NULL, kLanes);
#pragma omp parallel for num_threads(4)
  for (int i = 0; i < 8; ++i) host_print(kStandardOutput, "thread %d\n", &i, kLanes);
  printf("returned %d and %d\n", unserved, length);
  return 0;
}
