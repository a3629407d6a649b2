#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <string.h>

#include "clear.cl.h"

int main(void) {
  // The loader must start. With no driver it finds no platform, which is no failure here.
  cl_uint platforms = 0;
  clGetPlatformIDs(0, NULL, &platforms);
  return clear_cl.spirv_size > 0 && clear_cl.binary_count == 2 && strstr(clear_cl.source, "get_global_id") ? 0 : 1;
}
