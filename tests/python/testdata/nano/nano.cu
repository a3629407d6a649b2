#include <nanobind/nanobind.h>

#include "squash/gpu/runtime.h"

__global__ void Clear(int* out) { *out = 0; }

NB_MODULE(TORCH_EXTENSION_NAME, module) {
  module.def("clear", [] { Clear<<<1, 1>>>(nullptr); });
  module.def("name_of_success", [] { return GPU(GetErrorName)(GPU(Success)); });
}
