/* A stand-in for NVIDIA's driver, with as much as libomptarget calls. It runs no kernel.

   STAND_IN_GPUS lists its GPUs, such as "80,86". In the folder STAND_IN_RECORD it keeps each image that it is given,
   and a log with one line for each request: the GPU, a verb and a name. Device memory is the host's. */
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kSuccess = 0, kNotFound = 500 };
enum { kMaxGPUs = 8 };

static int gpus[kMaxGPUs], gpu_count;
static __thread const int* current;

static FILE* open_record(const char* name, const char* mode) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", getenv("STAND_IN_RECORD"), name);
  FILE* file = fopen(path, mode);
  if (!file) abort();
  return file;
}

static void record(int gpu, const char* verb, const char* name) {
  FILE* log = open_record("log", "a");
  fprintf(log, "%d %s %s\n", gpu, verb, name);
  fclose(log);
}

/* Devices. A context is a pointer into gpus. */

int cuInit(unsigned flags) {
  char* next = getenv("STAND_IN_GPUS");
  for (gpu_count = 0; *next && gpu_count < kMaxGPUs; next += *next == ',') gpus[gpu_count++] = strtol(next, &next, 10);
  return kSuccess;
}

int cuDriverGetVersion(int* version) { return *version = 12090, kSuccess; }
int cuDeviceGetCount(int* count) { return *count = gpu_count, kSuccess; }
int cuDeviceGet(int* device, int ordinal) { return *device = ordinal, kSuccess; }
int cuDeviceGetName(char* name, int size, int device) { return snprintf(name, size, "stand-in"), kSuccess; }
int cuDeviceTotalMem_v2(size_t* bytes, int device) { return *bytes = 1u << 30, kSuccess; }
int cuDevicePrimaryCtxGetState(int device, unsigned* flags, int* active) { return *flags = *active = 0, kSuccess; }
int cuDevicePrimaryCtxRetain(const int** context, int device) { return *context = &gpus[device], kSuccess; }
int cuCtxSetCurrent(const int* context) { return current = context, kSuccess; }
int cuCtxGetDevice(int* device) { return *device = current - gpus, kSuccess; }
int cuCtxGetLimit(size_t* value, int limit) { return *value = 1 << 20, kSuccess; }
int cuGetErrorString(int error, const char** text) { return *text = "named symbol not found", kSuccess; }

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  enum { kWarpSize = 10, kMultiprocessors = 16, kMajor = 75, kMinor = 76 };
  switch (attribute) {
    case kWarpSize: return *value = 32, kSuccess;
    case kMultiprocessors: return *value = 1, kSuccess;
    case kMajor: return *value = gpus[device] / 10, kSuccess;
    case kMinor: return *value = gpus[device] % 10, kSuccess;
  }
  return *value = 1024, kSuccess;
}

/* Modules. */

struct Function {
  int gpu;
  const char* name;
};

struct Module {
  int gpu;
  const Elf64_Sym* symbols;
  size_t count;
  const char* names;
  void** variables; /* for each symbol, its memory or null */
};

int cuModuleLoadDataEx(struct Module** result, const char* image, unsigned count, int* options, void** values) {
  static int loaded;
  const Elf64_Ehdr* header = (const Elf64_Ehdr*)image;
  const Elf64_Shdr* sections = (const Elf64_Shdr*)(image + header->e_shoff);
  struct Module* module = *result = calloc(1, sizeof *module);
  module->gpu = *current;
  for (int i = 0; i < header->e_shnum; ++i) {
    if (sections[i].sh_type != SHT_SYMTAB) continue;
    module->symbols = (const Elf64_Sym*)(image + sections[i].sh_offset);
    module->count = sections[i].sh_size / sizeof(Elf64_Sym);
    module->names = image + sections[sections[i].sh_link].sh_offset;
    module->variables = calloc(module->count, sizeof(void*));
  }

  /* A cubin ends with one of its two tables of headers. */
  size_t section_end = header->e_shoff + header->e_shnum * header->e_shentsize;
  size_t segment_end = header->e_phoff + header->e_phnum * header->e_phentsize;
  char name[32];
  snprintf(name, sizeof name, "%d.cubin", loaded++);
  FILE* copy = open_record(name, "w");
  fwrite(image, 1, section_end > segment_end ? section_end : segment_end, copy);
  fclose(copy);
  record(module->gpu, "load", name);
  return kSuccess;
}

static const Elf64_Sym* find(const struct Module* module, const char* name, int type) {
  for (const Elf64_Sym* symbol = module->symbols; symbol < module->symbols + module->count; ++symbol) {
    if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == type && !strcmp(module->names + symbol->st_name, name)) return symbol;
  }
  return NULL;
}

int cuModuleGetFunction(struct Function** function, struct Module* module, const char* name) {
  if (!find(module, name, STT_FUNC)) return record(module->gpu, "missing", name), kNotFound;
  *function = malloc(sizeof **function);
  **function = (struct Function){module->gpu, strdup(name)};
  return record(module->gpu, "kernel", name), kSuccess;
}

int cuModuleGetGlobal_v2(void** address, size_t* size, struct Module* module, const char* name) {
  const Elf64_Sym* symbol = find(module, name, STT_OBJECT);
  if (!symbol) return record(module->gpu, "missing", name), kNotFound;
  void** memory = &module->variables[symbol - module->symbols];
  if (!*memory) *memory = calloc(1, symbol->st_size);
  *address = *memory, *size = symbol->st_size;
  return record(module->gpu, "variable", name), kSuccess;
}

int cuFuncGetAttribute(int* value, int attribute, struct Function* function) { return *value = 1024, kSuccess; }
int cuLaunchKernel(struct Function* function) { return record(function->gpu, "launch", function->name), kSuccess; }

/* Memory. */

static int allocate(void** address, size_t size) { return *address = calloc(1, size), kSuccess; }
static int release(void* address) { return free(address), kSuccess; }
static int copy(void* to, const void* from, size_t size) { return memcpy(to, from, size), kSuccess; }

/* Streams and events, whose work is always done. */

static int create(void** handle) { return *handle = gpus, kSuccess; }
static int succeed(void) { return kSuccess; }

#define SAME(name, as) extern __typeof__(as) name __attribute__((alias(#as)));
SAME(cuMemAlloc_v2, allocate)
SAME(cuMemAllocAsync, allocate)
SAME(cuMemAllocHost_v2, allocate)
SAME(cuMemAllocManaged, allocate)
SAME(cuMemFree_v2, release)
SAME(cuMemFreeAsync, release)
SAME(cuMemFreeHost, release)
SAME(cuMemcpyDtoDAsync_v2, copy)
SAME(cuMemcpyDtoH_v2, copy)
SAME(cuMemcpyDtoHAsync_v2, copy)
SAME(cuMemcpyHtoD_v2, copy)
SAME(cuMemcpyHtoDAsync_v2, copy)
SAME(cuEventCreate, create)
SAME(cuStreamCreate, create)
SAME(cuCtxSetLimit, succeed)
SAME(cuDevicePrimaryCtxRelease_v2, succeed)
SAME(cuDevicePrimaryCtxSetFlags_v2, succeed)
SAME(cuEventDestroy, succeed)
SAME(cuEventRecord, succeed)
SAME(cuEventSynchronize, succeed)
SAME(cuFuncSetAttribute, succeed)
SAME(cuModuleUnload, succeed)
SAME(cuStreamDestroy_v2, succeed)
SAME(cuStreamQuery, succeed)
SAME(cuStreamSynchronize, succeed)
SAME(cuStreamWaitEvent, succeed)

/* The runtime hears of a kernel's end by this callback. As it is never made, the runtime goes on serving the device's
   requests, and a test can make them from the host. */
SAME(cuLaunchHostFunc, succeed)

/* The runtime looks these up, and no test reaches them. */

static int unexpected(void) { abort(); }
SAME(cuCtxEnablePeerAccess, unexpected)
SAME(cuDeviceCanAccessPeer, unexpected)
SAME(cuMemcpyPeerAsync, unexpected)
SAME(cuStreamAddCallback, unexpected)
