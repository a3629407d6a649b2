#define _GNU_SOURCE
#include "sum.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int base_value(void);

const char* sum_error(void) { return "none"; }

// This call reaches the loader, if that is in a shared library.
__attribute__((constructor)) static void start(void) { sum_error(); }

// Looks for a file as rocBLAS does: relative to the path by which this library was loaded.
static int has(const char* name) {
  Dl_info self;
  char path[4096];
  dladdr(has, &self);
  snprintf(path, sizeof path, "%.*s/%s", (int)(strrchr(self.dli_fname, '/') - self.dli_fname), self.dli_fname, name);
  return access(path, R_OK) == 0;
}

// Takes arguments in every register and on the stack, and needs a linked library, an opened one and its data.
long sum(long a, long b, long c, long d, long e, long f, long g, long h, long i, double j, int count, ...) {
  va_list rest;
  va_start(rest, count);
  while (count--) j = 2 * j + va_arg(rest, double);
  va_end(rest);
  if (!has("beside.txt") || !has("tables/below.txt") || !has("../share/above.txt")) return 0;
  return dlopen("libplugin.so", RTLD_NOW) ? base_value() + a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + (long)j : 0;
}
