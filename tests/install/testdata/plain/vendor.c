#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static const char* beside(const char* name) {
  static char path[4096];
  Dl_info self;
  dladdr(path, &self);
  snprintf(path, sizeof path, "%.*s/%s", (int)(strrchr(self.dli_fname, '/') - self.dli_fname), self.dli_fname, name);
  return path;
}

int vendor_value(void) {
  int value;
  void* plugin = dlopen(beside("plugins/libplugin.so"), RTLD_NOW);
  FILE* table = fopen(beside("tables/table.txt"), "r");
  return plugin && table && fscanf(table, "%d", &value) == 1 ? value + *(int*)dlsym(plugin, "plugin_value") : -1000;
}
