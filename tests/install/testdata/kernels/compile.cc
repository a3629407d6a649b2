#include <nvrtc.h>

#include <cstdio>

int main() {
  nvrtcProgram program;
  nvrtcCreateProgram(&program, "__global__ void Sine(float* x) { *x = sinf(*x); }", "sine.cu", 0, nullptr, nullptr);
  std::puts(nvrtcGetErrorString(nvrtcCompileProgram(program, 0, nullptr)));
}
