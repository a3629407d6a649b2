#include "nbody/leapfrog/leapfrog.h"

namespace {

void Drift(Body* bodies, int count, double dt) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < count; ++i) {
    bodies[i].x += dt * bodies[i].vx;
    bodies[i].y += dt * bodies[i].vy;
  }
}

void Kick(Body* bodies, int count, double dt) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < count; ++i) Pull(bodies, count, i, dt);
}

}  // namespace

void Advance(std::vector<Body>& system, double time, int steps) {
  Body* bodies = system.data();
  const int count = system.size();
  const double dt = time / steps;
#pragma omp target data map(tofrom : bodies[0 : count])
  for (int step = 0; step < steps; ++step) {
    Drift(bodies, count, dt / 2);
    Kick(bodies, count, dt);
    Drift(bodies, count, dt / 2);
  }
}
