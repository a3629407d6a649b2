#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// Writes the second difference of the n - 2 inner values of u, on the default device.
// Returns 1 if a device did the work, and 0 if OpenMP fell back on the host.
int stencil_second_difference(int n, const double* u, double* result);

#ifdef __cplusplus
}
#endif
