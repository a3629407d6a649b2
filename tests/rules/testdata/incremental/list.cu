#include <cstdio>

#include "list.h"

int main(int argc, char**) {
  if (argc > 1) list_kernel<ARCHS><<<1, 1>>>();
  const int archs[] = {ARCHS};
  for (int arch : archs) std::printf("%d ", arch);
}
