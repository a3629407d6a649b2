#pragma once

#include <stddef.h>

// Runs the kernel `run` in one group of 8 items over 8 longs that count from 0, and prints them.
// With options the code is source, and with none SPIR-V.
void run(const void* code, size_t size, const char* options);
