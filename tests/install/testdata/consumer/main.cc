#include <cstdio>

#include "kernels/blur.h"
#include "kernels/fill.h"

const char* Own();

int main() { std::printf("%s\nown: %s\nblur: %s\nfill: %s\n", GREETING, Own(), Blur(), Fill()); }
