#include <torch/extension.h>

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
  module.def("twice", [](const torch::Tensor& x) { return x * 2; });
}
