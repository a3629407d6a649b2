#pragma once

#include "opencl/helper/offset.h"

typedef struct {
  long value;
} Total;

extern constant long kSteps[2];

// The address space of this pointer depends on the language version.
void add_square(Total* total, long x);

inline long scaled(long x) { return SCALE * x; }
