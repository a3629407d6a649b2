#include "sum.h"

#include <dlfcn.h>
#include <stdarg.h>

int base_value(void);

const char* sum_error(void) { return "none"; }

// This call reaches the loader, if that is in a shared library.
__attribute__((constructor)) static void start(void) { sum_error(); }

// Takes arguments in every register and on the stack, and needs a linked library and an opened one.
long sum(long a, long b, long c, long d, long e, long f, long g, long h, long i, double j, int count, ...) {
  va_list rest;
  va_start(rest, count);
  while (count--) j = 2 * j + va_arg(rest, double);
  va_end(rest);
  return dlopen("libplugin.so", RTLD_NOW) ? base_value() + a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + (long)j : 0;
}
