#include <wave/wave.h>

#include "backend.h"

#ifndef WAVE_BUILDING
#error a private macro is missing
#endif

float sum(const Wave& wave) {
  float total = 0;
  for (float height : wave.height) total += height;
  return total;
}

const char* memory() { return kMemory; }
