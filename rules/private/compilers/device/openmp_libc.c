/* The parts of the C library that printf, assert and a few others need in a target region on a GPU. LLVM's device runtime leaves
   them to a C library for GPUs, which no toolkit has. Each is weak, so that a program or a runtime may bring its own. */

#define WEAK __attribute__((weak))
#define NO_RETURN __attribute__((noreturn))

#ifdef __NVPTX__

/* The driver supplies both. */
int vprintf(const char* format, __builtin_va_list arguments);
void __assertfail(const char* condition, const char* file, unsigned line, const char* function, unsigned long character_size);

static void report_assertion(const char* condition, const char* file, unsigned line, const char* function) {
  __assertfail(condition, file, line, function, sizeof(char));
}

#else

#include "host_print.h"

/* The lanes of a wave take turns, so that none holds a port while it waits in lockstep with another that wants one. */
static int print_in_turn(enum Stream stream, const char* format, __builtin_va_list arguments) {
  const unsigned lane = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
  int result = -1;
  for (unsigned long waiting = __builtin_amdgcn_read_exec(); waiting; waiting &= waiting - 1) {
    if (lane == __builtin_ctzl(waiting)) result = host_print(stream, format, arguments, __builtin_amdgcn_wavefrontsize());
    __builtin_amdgcn_wave_barrier();
  }
  return result;
}

WEAK int vprintf(const char* format, __builtin_va_list arguments) { return print_in_turn(kStandardOutput, format, arguments); }

static void print_error(const char* format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  print_in_turn(kStandardError, format, arguments);
  __builtin_va_end(arguments);
}

static void report_assertion(const char* condition, const char* file, unsigned line, const char* function) {
  print_error("%s:%u: %s: Assertion `%s' failed.\n", file, line, function, condition);
}

#endif

WEAK int puts(const char* text) { return vprintf("%s\n", (__builtin_va_list)&text); }

/* The runtime has memset and memcmp. A GPU's code generator turns these built-ins into loops, and never into calls. */
WEAK void* memcpy(void* to, const void* from, unsigned long size) { return __builtin_memcpy(to, from, size); }
WEAK void* memmove(void* to, const void* from, unsigned long size) { return __builtin_memmove(to, from, size); }

WEAK NO_RETURN void abort(void) { __builtin_trap(); }

WEAK NO_RETURN void __assert_fail(const char* condition, const char* file, unsigned line, const char* function) {
  report_assertion(condition, file, line, function);
  __builtin_trap();
}

/* std::__glibcxx_assert_fail, which libstdc++'s containers call under _GLIBCXX_ASSERTIONS. */
WEAK NO_RETURN void _ZSt21__glibcxx_assert_failPKciS0_S0_(const char* file, int line, const char* function, const char* condition) {
  __assert_fail(condition, file, line, function);
}
