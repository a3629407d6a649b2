#include "opencl/helper/squares.cl.h"

extern "C" {
#include "opencl/host/run.h"

void run_namesake() { run(squares_cl.spirv, squares_cl.spirv_size, squares_cl.source); }
}
