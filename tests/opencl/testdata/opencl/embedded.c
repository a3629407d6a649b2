#include <stdio.h>

#include "opencl/host/run.h"
#include "opencl/squares.cl.h"

void run_namesake(void);

int main(void) {
  run(squares_cl.spirv, squares_cl.spirv_size, NULL);
  run(squares_cl.source, squares_cl.source_size, squares_cl.options);
  run_namesake();
  printf("%s, %zu binaries\n", squares_cl.options, squares_cl.binary_count);
}
