// run_file FILE.spv, or run_file FILE.cl OPTIONS.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <fstream>
#include <iterator>

extern "C" {
#include "opencl/host/run.h"
}

int main(int, char** argv) {
  std::ifstream file(argv[1], std::ios::binary);
  const cl::string code(std::istreambuf_iterator<char>(file), {});
  run(code.data(), code.size(), argv[2]);
}
