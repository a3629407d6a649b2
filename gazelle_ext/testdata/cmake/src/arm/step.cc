#include <wave/wave.h>

void step(Wave* wave) { __asm__("yield"); }
