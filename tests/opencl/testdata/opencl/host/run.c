#include "opencl/host/run.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static cl_int error;

#define CHECKED(statement) \
  statement; \
  if (error) fprintf(stderr, "error %d from %s\n", error, #statement), exit(1)

void run(const void* code, size_t size, const char* options) {
  cl_platform_id platform;
  cl_device_id device;
  cl_long numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
  const size_t items = 8;
  const char* text = code;
  CHECKED(error = clGetPlatformIDs(1, &platform, NULL));
  CHECKED(error = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  CHECKED(cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &error));
  CHECKED(cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &error));
  CHECKED(cl_program program = options ? clCreateProgramWithSource(context, 1, &text, &size, &error) : clCreateProgramWithIL(context, code, size, &error));
  if (clBuildProgram(program, 1, &device, options, NULL, NULL)) {
    static char log[1 << 16];
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    fprintf(stderr, "the build failed:\n%s\n", log);
    exit(1);
  }
  CHECKED(cl_kernel kernel = clCreateKernel(program, "run", &error));
  CHECKED(cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, &error));
  CHECKED(error = clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  CHECKED(error = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
  CHECKED(error = clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL));
  for (size_t i = 0; i < items; ++i) printf("%ld%c", (long)numbers[i], i + 1 < items ? ' ' : '\n');
}
