// Counts the primes below 100000 on the first OpenCL device.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#include "primes/count.cl.h"

enum { kNoDevice = 77, kMaxPlatforms = 16, kLimit = 100000, kPrimes = 9592 };

static void Check(cl_int error, const char* step) {
  if (error == CL_SUCCESS) return;
  fprintf(stderr, "primes: OpenCL error %d while %s\n", error, step);
  exit(EXIT_FAILURE);
}

static cl_device_id FirstDevice(void) {
  cl_platform_id platforms[kMaxPlatforms];
  cl_uint count = 0;
  if (clGetPlatformIDs(kMaxPlatforms, platforms, &count) != CL_SUCCESS) return NULL;
  for (cl_uint i = 0; i < count && i < kMaxPlatforms; ++i) {
    cl_device_id device;
    if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS) return device;
  }
  return NULL;
}

// Every driver compiles source, and only some load SPIR-V.
static int TakesSpirv(cl_device_id device) {
  size_t size = 0;
  return clGetDeviceInfo(device, CL_DEVICE_IL_VERSION, 0, NULL, &size) == CL_SUCCESS && size > 1;
}

int main(void) {
  cl_device_id device = FirstDevice();
  if (!device) {
    puts("primes: no OpenCL device was found");
    return kNoDevice;
  }
  cl_int error;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
  Check(error, "making a context");
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &error);
  Check(error, "making a queue");

  const int from_spirv = count_cl.spirv && TakesSpirv(device);
  const char* source = count_cl.source;
  cl_program program = from_spirv ? clCreateProgramWithIL(context, count_cl.spirv, count_cl.spirv_size, &error)
                                  : clCreateProgramWithSource(context, 1, &source, NULL, &error);
  Check(error, "loading the program");
  Check(clBuildProgram(program, 1, &device, from_spirv ? "" : count_cl.options, NULL, NULL), "building the program");
  cl_kernel kernel = clCreateKernel(program, "count_primes", &error);
  Check(error, "finding the kernel");

  cl_uint primes = 0;
  cl_mem count = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof primes, &primes, &error);
  Check(error, "making a buffer");
  Check(clSetKernelArg(kernel, 0, sizeof count, &count), "setting the argument");
  const size_t items = kLimit;
  Check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL), "starting the kernel");
  Check(clEnqueueReadBuffer(queue, count, CL_TRUE, 0, sizeof primes, &primes, 0, NULL, NULL), "reading the count");

  clReleaseMemObject(count);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  printf("primes: %u below %d, from %s, which is %s\n", primes, kLimit, from_spirv ? "SPIR-V" : "source", primes == kPrimes ? "right" : "WRONG");
  return primes == kPrimes ? EXIT_SUCCESS : EXIT_FAILURE;
}
