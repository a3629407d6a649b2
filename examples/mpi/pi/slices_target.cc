#include <omp.h>

#include "pi/slices.h"

int CountDevices() { return omp_get_num_devices(); }

double SumOnDevice(int device, int begin, int end) {
  double sum = 0;
#pragma omp target teams distribute parallel for device(device) reduction(+ : sum)
  for (int slice = begin; slice < end; ++slice) sum += Area(slice);
  return sum;
}
