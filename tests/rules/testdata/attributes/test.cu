#include <made.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "attributes/body.cu"
#include "maths/twice.h"
#include "private.cuh"

constexpr int kPair[] = {PAIR};
static_assert(kTwice == 2 && EXPORTED == 3 && kBody == 4 && MADE == 5 && kForced == 6 && kPrivate == 7 && kPair[1] == 2, "");
#if defined(LOCAL) || defined(HIDDEN) || defined(NDEBUG)
#error a macro has leaked
#endif

// A macro must not act a second time on nvcc's preprocessed output.
#undef RENAMED
int RENAMED = 0;

extern "C" __attribute__((visibility("default"))) char from_linkopts;
const char* volatile linked = &from_linkopts;

int main(int, char** argv) {
#ifdef HOST_HALF
  std::puts(TEXT);
  const bool has_files = std::fopen("attributes/input.txt", "r") && std::fopen(argv[1], "r");
  return has_files && std::getenv("FROM_ENV") && !std::strcmp(TEXT, "a, $HOME `b` \\ ; c") ? RENAMED : 1;
#else
  return argv ? 2 : 3;
#endif
}
