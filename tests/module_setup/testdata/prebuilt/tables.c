#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// Looks for a file relative to the path by which this library was loaded.
int has(const char* name) {
  Dl_info self;
  char path[4096];
  dladdr("", &self);
  snprintf(path, sizeof path, "%.*s/%s", (int)(strrchr(self.dli_fname, '/') - self.dli_fname), self.dli_fname, name);
  return access(path, R_OK) == 0;
}
