#include <nvrtc.h>
#include <nvtx3/nvToolsExt.h>

#include <cstdlib>

// NVRTC needs no GPU, and loads a second library of its own while it compiles.
int main() {
  nvtxMarkA("compile");
  nvrtcProgram program;
  size_t size = 0;
  return std::getenv("LD_LIBRARY_PATH") || nvrtcCreateProgram(&program, "__global__ void k() {}", "k.cu", 0, nullptr, nullptr) ||
         nvrtcCompileProgram(program, 0, nullptr) || nvrtcGetPTXSize(program, &size) || size == 0;
}
