#include "nbody/gravity/gravity.h"

#include <math.h>

void Pull(struct Body* bodies, int count, int i, double dt) {
  for (int j = 0; j < count; ++j) {
    if (j == i) continue;
    const double dx = bodies[j].x - bodies[i].x, dy = bodies[j].y - bodies[i].y;
    const double distance = sqrt(dx * dx + dy * dy);
    const double scale = dt * bodies[j].mass / (distance * distance * distance);
    bodies[i].vx += scale * dx;
    bodies[i].vy += scale * dy;
  }
}
