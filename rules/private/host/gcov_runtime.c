/* What clang's --coverage calls, for programs that a GCC toolchain links. GCC's libgcov has none of
   these functions, and LLVM's own would write counts that this GCC's gcov cannot read.

   That GCC compiles this file, and so says which format to write. Each instrumented library has a
   copy, and the linker keeps one. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENTRY __attribute__((weak, visibility("hidden")))

/* From GCC 12 on, lengths are in bytes and the header has a checksum. */
#define LENGTH(words) ((words) * (__GNUC__ >= 12 ? 4u : 1u))
#define VERSION (('A' + __GNUC__ / 10) << 24 | ('0' + __GNUC__ % 10) << 16 | ('0' + __GNUC_MINOR__) << 8 | '*')

enum { MAGIC = 0x67636461, FUNCTION = 0x01000000, ARCS = 0x01a10000, STAMP_OFFSET = 8 };

/* The file that is being written. It is locked, since processes add their counts to those that it holds. */
static FILE* counts;

static void put(uint32_t word) {
  if (counts) fwrite(&word, sizeof word, 1, counts);
}

/* Puts GCOV_PREFIX in the place of the first GCOV_PREFIX_STRIP folders. The caller frees the result. */
static char* relocate(const char* path) {
  const char* prefix = getenv("GCOV_PREFIX");
  const char* strip = getenv("GCOV_PREFIX_STRIP");
  if (!prefix || !*prefix) return strdup(path);
  for (int n = strip ? atoi(strip) : 0; n > 0 && strchr(path + 1, '/'); n--) path = strchr(path + 1, '/');
  char* joined = malloc(strlen(prefix) + strlen(path) + 2);
  if (joined) sprintf(joined, "%s/%s", prefix, path);
  return joined;
}

static int create(char* path) {
  for (char* slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = 0;
    mkdir(path, 0777);
    *slash = '/';
  }
  return open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
}

ENTRY void llvm_gcda_start_file(const char* name, uint32_t version, uint32_t stamp) {
  (void)version;
  char* path = relocate(name);
  int file = path ? create(path) : -1;
  free(path);
  uint32_t old = 0;
  int ready = file >= 0 && flock(file, LOCK_EX) == 0;
  if (ready && (pread(file, &old, sizeof old, STAMP_OFFSET) != sizeof old || old != stamp)) ready = ftruncate(file, 0) == 0;
  counts = ready ? fdopen(file, "r+b") : NULL;
  if (!counts) {
    perror(name);
    if (file >= 0) close(file);
  }
  put(MAGIC);
  put(VERSION);
  put(stamp);
  if (__GNUC__ >= 12) put(0);
}

ENTRY void llvm_gcda_emit_function(uint32_t number, uint32_t line_checksum, uint32_t graph_checksum) {
  put(FUNCTION);
  put(LENGTH(3));
  put(number);
  put(line_checksum);
  put(graph_checksum);
}

ENTRY void llvm_gcda_emit_arcs(uint32_t size, const uint64_t* arcs) {
  put(ARCS);
  put(LENGTH(2 * size));
  for (uint32_t i = 0; counts && i < size; i++) {
    uint64_t sum;
    if (pread(fileno(counts), &sum, sizeof sum, ftell(counts)) != sizeof sum) sum = 0;
    sum += arcs[i];
    put((uint32_t)sum);
    put((uint32_t)(sum >> 32));
  }
}

ENTRY void llvm_gcda_summary_info(void) {}

ENTRY void llvm_gcda_end_file(void) {
  put(0);
  if (counts) fclose(counts);
  counts = NULL;
}

static struct source {
  void (*write)(void);
  void (*reset)(void);
  struct source* next;
}* sources;

/* Clang calls these two around exec. */
ENTRY void llvm_writeout_files(void) {
  for (struct source* s = sources; s; s = s->next) s->write();
}

ENTRY void llvm_reset_counters(void) {
  for (struct source* s = sources; s; s = s->next) s->reset();
}

ENTRY void llvm_gcov_init(void (*write_counts)(void), void (*reset_counts)(void)) {
  struct source* added = malloc(sizeof *added);
  if (!added) return;
  if (!sources) atexit(llvm_writeout_files);
  *added = (struct source){write_counts, reset_counts, sources};
  sources = added;
}
