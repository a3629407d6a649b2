// A kernel and its launcher, both named after the macro NAME.
#include "gpu/gpu.h"

#ifdef STREAMS
#include <iostream>
#endif

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

__global__ void JOIN(NAME, _kernel)() {}
extern "C" void JOIN(launch_, NAME)() { JOIN(NAME, _kernel)<<<1, 1>>>(); }

#ifdef ENROLS
extern "C" int enrol(void (*)());
static int enrolled = enrol(JOIN(launch_, NAME));
#endif
