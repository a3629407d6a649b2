#include <cstdio>

#include "kernels/fill.h"

int main() { std::printf("fill: %s\n", Fill()); }
