#include <wave/wave.h>

void step(Wave* wave) {
  for (float& height : wave->height) height /= 2;
}
