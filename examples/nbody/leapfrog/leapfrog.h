#pragma once

#include <vector>

#include "nbody/gravity/gravity.h"

// Moves the bodies through a span of time on the default device.
void Advance(std::vector<Body>& system, double time, int steps);
