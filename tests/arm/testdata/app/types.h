// Each pass over each source must see the types of aarch64.
#pragma once
#include <limits>

struct Sample {
  char tag;
  long double wide;
  wchar_t letter;
  int value;
};
struct Padded {
  char first;
  int : 0;
  char second;
};

#ifndef CHAR_IS_SIGNED
#define CHAR_IS_SIGNED 0
#endif
static_assert((char(-1) < 0) == CHAR_IS_SIGNED, "char");
static_assert(std::numeric_limits<char>::is_signed == CHAR_IS_SIGNED, "the library's char");
static_assert(wchar_t(-1) > 0, "wchar_t");
static_assert(sizeof(Sample) == 48 && alignof(Sample) == 16, "long double");
#ifndef __NVCC__  // its front end for x86-64 has this rule built in
static_assert(sizeof(Padded) == 8, "bit-fields");
#endif
