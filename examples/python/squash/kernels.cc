#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "squash/gpu/softsign.h"

PYBIND11_MODULE(_kernels, module) {
  module.def("device_count", &squash::DeviceCount);
  module.def("softsign", &squash::Softsign);
  module.def("softsign_on_host", &squash::SoftsignOnHost);
}
