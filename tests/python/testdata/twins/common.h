#pragma once

#include "squash/gpu/runtime.h"

// Returns how often it has been called.
int CountCall();

// Returns the host's handle of the library's kernel.
const void* CommonKernel();
