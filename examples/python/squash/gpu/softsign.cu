#include "squash/gpu/softsign.h"

#include <memory>
#include <stdexcept>

#include "squash/gpu/curve.h"
#include "squash/gpu/runtime.h"

namespace squash {

__global__ void Apply(float* values, size_t count) {
  size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
  if (i < count) values[i] = Curve(values[i]);
}

static void Check(GPU(Error_t) error) {
  if (error != GPU(Success)) throw std::runtime_error(GPU(GetErrorString)(error));
}

int DeviceCount() {
  int count = 0;
  return GPU(GetDeviceCount)(&count) == GPU(Success) ? count : 0;
}

std::vector<float> Softsign(std::vector<float> values) {
  constexpr size_t kThreads = 256;
  const size_t bytes = values.size() * sizeof(float);
  float* on_device = nullptr;
  Check(GPU(Malloc)(&on_device, bytes));
  std::unique_ptr<void, GPU(Error_t) (*)(void*)> owner(on_device, GPU(Free));
  Check(GPU(Memcpy)(on_device, values.data(), bytes, GPU(MemcpyHostToDevice)));
  Apply<<<values.size() / kThreads + 1, kThreads>>>(on_device, values.size());
  Check(GPU(GetLastError)());
  Check(GPU(Memcpy)(values.data(), on_device, bytes, GPU(MemcpyDeviceToHost)));
  return values;
}

std::vector<float> SoftsignOnHost(std::vector<float> values) {
  for (float& value : values) value = Curve(value);
  return values;
}

}  // namespace squash
