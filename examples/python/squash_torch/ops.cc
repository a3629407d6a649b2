// The operator's schema and its CPU form, in a module that is imported only so that they are registered.
#include <Python.h>

#include <ATen/core/Tensor.h>
#include <torch/library.h>

static at::Tensor SoftsignOnCpu(const at::Tensor& x) {
  TORCH_CHECK(x.numel() > 0, "softsign of an empty tensor, of shape ", x.sizes(), " and type ", x.scalar_type());
  at::Tensor magnitude = x.abs();
  return x.div(magnitude.add(1));
}

TORCH_LIBRARY(squash, library) { library.def("softsign(Tensor x) -> Tensor"); }

TORCH_LIBRARY_IMPL(squash, CPU, library) { library.impl("softsign", &SoftsignOnCpu); }

PyMODINIT_FUNC PyInit__ops() {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_ops"};
  return PyModuleDef_Init(&definition);
}
