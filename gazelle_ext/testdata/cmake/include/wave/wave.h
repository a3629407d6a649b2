#pragma once
#include <wave/config.h>

struct Wave {
  float height[WAVE_WIDTH];
};

void step(Wave* wave);
float sum(const Wave& wave);
const char* memory();
