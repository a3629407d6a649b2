// Finds the mean and variance of a million samples with Thrust, and their range with CUB.
#include <thrust/device_vector.h>
#include <thrust/tabulate.h>
#include <thrust/transform_reduce.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_reduce.cuh>

namespace {

constexpr int kNoGpu = 77;
constexpr int kCount = 1 << 20;

// An odd multiplier shuffles the numbers from 0 to kCount - 1, whose statistics are known.
struct Shuffled {
  __host__ __device__ double operator()(unsigned i) const { return i * 40503u % kCount; }
};

struct PowerAround {
  double centre;
  bool square;
  __host__ __device__ double operator()(double x) const { return square ? (x - centre) * (x - centre) : x - centre; }
};

double Moment(const thrust::device_vector<double>& samples, PowerAround power) {
  return thrust::transform_reduce(samples.begin(), samples.end(), power, 0.0, thrust::plus<double>()) / kCount;
}

double Largest(const thrust::device_vector<double>& samples) {
  thrust::device_vector<double> largest(1);
  size_t bytes = 0;
  cub::DeviceReduce::Max(nullptr, bytes, samples.data().get(), largest.data().get(), kCount);
  thrust::device_vector<double> scratch(bytes / sizeof(double) + 1);
  cub::DeviceReduce::Max(scratch.data().get(), bytes, samples.data().get(), largest.data().get(), kCount);
  return largest[0];
}

bool Report(const char* name, double got, double want) {
  const bool right = std::fabs(got - want) <= 1e-9 * want;
  std::printf("statistics: the %s is %.2f, which is %s\n", name, got, right ? "right" : "WRONG");
  return right;
}

}  // namespace

int main() {
  int gpus = 0;
  if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) {
    std::puts("statistics: no GPU was found");
    return kNoGpu;
  }

  thrust::device_vector<double> samples(kCount);
  thrust::tabulate(samples.begin(), samples.end(), Shuffled());
  const double n = kCount;
  const double mean = Moment(samples, {0, false});
  bool right = Report("mean", mean, (n - 1) / 2);
  right &= Report("variance", Moment(samples, {mean, true}), (n * n - 1) / 12);
  right &= Report("largest sample", Largest(samples), n - 1);
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
