/* Stands in for main and for the registration calls of the CUDA and HIP runtimes. Each __wrap_NAME takes the
 * place of NAME under the linker's --wrap.
 *
 * In the working directory it writes each fatbin or bundle to a numbered file, and these lines to "record":
 *
 *   module MODULE VERSION FILE
 *   part MODULE 0 FILE           the fatbin of one source in a device-linked module
 *   KIND MODULE SIZE NAME        a kernel or a variable
 *   end
 *
 * Trailing parameters that nothing reads are left out, which the C calling conventions allow.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

/* What both compilers pass to the runtime for each module. */
struct wrapper {
  int magic;
  int version;
  const char *data;
  const char *const *parts; /* in version 2, a list that ends with NULL */
};

static void stop(const char *why) {
  fprintf(stderr, "recorder: %s\n", why);
  _Exit(1);
}

static FILE *record(void) {
  static FILE *file;
  if (!file && !(file = fopen("record", "w"))) stop("cannot write the record");
  return file;
}

static uint64_t number_at(const char *at, size_t size) {
  uint64_t number = 0;
  memcpy(&number, at, size);
  return number;
}

static uint64_t bundle_size(const char *bundle) {
  uint64_t size = 0, count = number_at(bundle + 24, 8);
  for (const char *entry = bundle + 32; count > 0; --count, entry += 24 + number_at(entry + 16, 8)) {
    uint64_t end = number_at(entry, 8) + number_at(entry + 8, 8);
    if (end > size) size = end;
  }
  return size;
}

/* A runtime is given no size, and learns it from the container's header. */
static uint64_t container_size(const char *data) {
  if (!memcmp(data, "\x50\xed\x55\xba", 4)) return number_at(data + 6, 2) + number_at(data + 8, 8);
  if (!memcmp(data, "CCOB", 4)) return number_at(data + 8, number_at(data + 4, 2) == 2 ? 4 : 8);
  if (memcmp(data, "__CLANG_OFFLOAD_BUNDLE__", 24)) stop("a module is registered that is neither a fatbin nor a bundle");
  return bundle_size(data);
}

static void note_container(const char *kind, const struct wrapper *module, int version, const char *data) {
  static int count;
  char name[32];
  snprintf(name, sizeof name, "container%d", ++count);
  FILE *file = fopen(name, "w");
  if (!file || fwrite(data, container_size(data), 1, file) != 1 || fclose(file)) stop("cannot write a container");
  fprintf(record(), "%s %p %d %s\n", kind, (const void *)module, version, name);
}

/* A module's handle is the address of its wrapper. */
static const void *note_module(const struct wrapper *wrapper) {
  note_container("module", wrapper, wrapper->version, wrapper->data);
  for (const char *const *part = wrapper->version == 2 ? wrapper->parts : NULL; part && *part; ++part) {
    note_container("part", wrapper, 0, *part);
  }
  return wrapper;
}

static void note(const char *kind, void *module, size_t size, const char *name) {
  fprintf(record(), "%s %p %zu %s\n", kind, module, size, name);
}

static const char *variable_kind(int is_extern, int is_constant) {
  return is_extern ? "extern" : is_constant ? "constant" : "variable";
}

const void *__wrap___cudaRegisterFatBinary(const struct wrapper *wrapper) { return note_module(wrapper); }

void __wrap___cudaRegisterFunction(void *module, void *host, void *device, const char *name) {
  note("kernel", module, 0, name);
}

void __wrap___cudaRegisterVar(void *module, void *host, void *device, const char *name, int is_extern, size_t size,
                              int is_constant) {
  note(variable_kind(is_extern, is_constant), module, size, name);
}

void __wrap___cudaRegisterManagedVar(void *module, void *host, void *device, const char *name, int is_extern,
                                     size_t size) {
  note(is_extern ? "extern" : "managed", module, size, name);
}

char __wrap___cudaInitModule(void) { return 1; }
void __wrap___cudaRegisterFatBinaryEnd(void) {}
void __wrap___cudaRegisterHostVar(void) {}
void __wrap___cudaRegisterUnifiedTable(void) {}
void __wrap___cudaUnregisterFatBinary(void) {}

const void *__wrap___hipRegisterFatBinary(const struct wrapper *wrapper) { return note_module(wrapper); }

void __wrap___hipRegisterFunction(void *module, void *host, void *device, const char *name) {
  note("kernel", module, 0, name);
}

void __wrap___hipRegisterVar(void *module, void *host, void *device, const char *name, int is_extern, size_t size,
                             int is_constant) {
  note(variable_kind(is_extern, is_constant), module, size, name);
}

void __wrap___hipRegisterManagedVar(void *module, void *host, void *initial, const char *name, size_t size) {
  note("managed", module, size, name);
}

void __wrap___hipRegisterSurface(void *module, void *host, void *device, const char *name) {
  note("surface", module, 0, name);
}

void __wrap___hipRegisterTexture(void *module, void *host, void *device, const char *name) {
  note("texture", module, 0, name);
}

void __wrap___hipUnregisterFatBinary(void) {}

/* Every constructor has run by now. Destructors are skipped: they would call the real runtime. */
int __wrap_main(void) {
  fputs("end\n", record());
  _Exit(fflush(record()) != 0);
}
