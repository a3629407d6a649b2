// Compiles and links PTX, which needs no GPU.
#include <nvJitLink.h>

int main() {
  const char ptx[] = ".version 7.0\n.target sm_80\n.address_size 64\n.visible .entry kernel() { ret; }\n";
  const char* options[] = {"-arch=sm_80"};
  nvJitLinkHandle link;
  size_t size = 0;
  return nvJitLinkCreate(&link, 1, options) || nvJitLinkAddData(link, NVJITLINK_INPUT_PTX, ptx, sizeof ptx, "kernel") ||
         nvJitLinkComplete(link) || nvJitLinkGetLinkedCubinSize(link, &size) || size == 0;
}
