#include <stdio.h>

#include "opencl/native.cl.h"

int main(void) {
  for (size_t i = 0; i < machine_code.binary_count; ++i) {
    printf("%s:", machine_code.binaries[i].target);
    fwrite(machine_code.binaries[i].bytes, 1, machine_code.binaries[i].size, stdout);
  }
}
