#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// A point mass in a plane, in units that make the constant of gravity 1.
struct Body {
  double mass, x, y, vx, vy;
};

#pragma omp declare target
// Changes the velocity of bodies[i] by the pull of the others over a time dt.
void Pull(struct Body* bodies, int count, int i, double dt);
#pragma omp end declare target

#ifdef __cplusplus
}
#endif
