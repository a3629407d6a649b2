/* Stands in for the registration calls of the CUDA, HIP and OpenMP runtimes, and for main, so that
 * `linkwrapper check` can learn what a program registers. wrapped.bzl lists the functions.
 *
 * It writes these lines to the file that OFFLOAD_CHECK_RECORD names. A module is a fatbin or a
 * bundle, and an address is a distance from the program's own ELF header.
 *
 *   module MODULE ADDRESS
 *   part MODULE ADDRESS      the fatbin of one source in a device-linked module
 *   openmp MODULE            a module whose images follow, one by one
 *   image MODULE ADDRESS SIZE
 *   kernel MODULE NAME
 *   variable MODULE NAME
 *   extern MODULE NAME       a variable that the source only declares
 *   end
 *
 * Trailing parameters that nothing reads are left out, which the C calling conventions allow.
 */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wmissing-declarations"
#ifndef __cplusplus
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#endif

extern const char __ehdr_start[] __attribute__((visibility("hidden")));

/* What both compilers pass to the runtime for each module. */
struct wrapper {
  int magic;
  int version;
  const void *data;
  const void *const *parts; /* in version 2, a list that ends with NULL */
};

static FILE *record(void) {
  static FILE *file;
  if (!file) {
    const char *path = getenv("OFFLOAD_CHECK_RECORD");
    file = path ? fopen(path, "w") : stdout;
    if (!file) {
      perror(path);
      _Exit(1);
    }
  }
  return file;
}

static void note_address(const char *kind, const void *module, const void *data) {
  fprintf(record(), "%s %p %llu\n", kind, module, (unsigned long long)((uintptr_t)data - (uintptr_t)__ehdr_start));
}

static void note_name(const char *kind, const void *module, const char *name) {
  fprintf(record(), "%s %p %s\n", kind, module, name);
}

/* A module's handle is the address of its wrapper. */
static const void *note_module(const struct wrapper *wrapper) {
  const void *const *part;
  note_address("module", wrapper, wrapper->data);
  for (part = wrapper->version == 2 ? wrapper->parts : NULL; part && *part; ++part) {
    note_address("part", wrapper, *part);
  }
  return wrapper;
}

const void *__wrap___cudaRegisterFatBinary(const struct wrapper *wrapper) { return note_module(wrapper); }

void __wrap___cudaRegisterFunction(void *module, void *host, void *device, const char *name) {
  note_name("kernel", module, name);
}

void __wrap___cudaRegisterVar(void *module, void *host, void *device, const char *name, int is_extern) {
  note_name(is_extern ? "extern" : "variable", module, name);
}

void __wrap___cudaRegisterManagedVar(void *module, void *host, void *device, const char *name, int is_extern) {
  note_name(is_extern ? "extern" : "variable", module, name);
}

void __wrap___cudaRegisterSurface(void *module, void *host, void *device, const char *name) {
  note_name("extern", module, name);
}

void __wrap___cudaRegisterTexture(void *module, void *host, void *device, const char *name) {
  note_name("extern", module, name);
}

char __wrap___cudaInitModule(void) { return 1; }
void __wrap___cudaRegisterFatBinaryEnd(void) {}
void __wrap___cudaRegisterHostVar(void) {}
void __wrap___cudaRegisterUnifiedTable(void) {}
void __wrap___cudaUnregisterFatBinary(void) {}

const void *__wrap___hipRegisterFatBinary(const struct wrapper *wrapper) { return note_module(wrapper); }

void __wrap___hipRegisterFunction(void *module, void *host, void *device, const char *name) {
  note_name("kernel", module, name);
}

void __wrap___hipRegisterVar(void *module, void *host, void *device, const char *name, int is_extern) {
  note_name(is_extern ? "extern" : "variable", module, name);
}

void __wrap___hipRegisterManagedVar(void *module, void *host, void *initial, const char *name) {
  note_name("variable", module, name);
}

void __wrap___hipRegisterSurface(void *module, void *host, void *device, const char *name) {
  note_name("variable", module, name);
}

void __wrap___hipRegisterTexture(void *module, void *host, void *device, const char *name) {
  note_name("variable", module, name);
}

void __wrap___hipUnregisterFatBinary(void) {}

/* The structures of libomptarget's APITypes.h. */
struct openmp_entry {
  uint64_t reserved;
  uint16_t version, kind;
  uint32_t flags;
  const void *address;
  const char *name;
  uint64_t size, data;
  const void *auxiliary;
};

struct openmp_image {
  const char *start, *end;
  const struct openmp_entry *entries, *entries_end;
};

struct openmp_descriptor {
  int count;
  const struct openmp_image *images;
  const struct openmp_entry *entries, *entries_end;
};

void __wrap___tgt_register_lib(const struct openmp_descriptor *module) {
  const struct openmp_image *image;
  const struct openmp_entry *entry;
  fprintf(record(), "openmp %p\n", (const void *)module);
  for (image = module->images; image < module->images + module->count; ++image) {
    fprintf(record(), "image %p %llu %llu\n", (const void *)module,
            (unsigned long long)((uintptr_t)image->start - (uintptr_t)__ehdr_start), (unsigned long long)(image->end - image->start));
  }
  for (entry = module->entries; entry < module->entries_end; ++entry) {
    if (entry->address) { /* a requires directive has none */
      note_name(entry->size ? "variable" : "kernel", module, entry->name);
    }
  }
}

/* Every constructor has run by now. Destructors are skipped: they would call the real runtime. */
int __wrap_main(void) {
  fputs("end\n", record());
  _Exit(fflush(record()) != 0);
}

#ifdef __cplusplus
}
#endif
