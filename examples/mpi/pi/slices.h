// pi is the area under 4 / (1 + x^2) from 0 to 1, which is cut into slices.
#pragma once

#if defined(__CUDACC__) || defined(__HIP__)
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

constexpr int kSlices = 1 << 22;

ANYWHERE inline double Area(int slice) {
  const double x = (slice + 0.5) / kSlices;
  return 4 / (1 + x * x) / kSlices;
}

int CountDevices();

// Sums the slices from begin up to end. Gives NaN if the device fails.
double SumOnDevice(int device, int begin, int end);
