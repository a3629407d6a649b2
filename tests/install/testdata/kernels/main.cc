#include <fstream>
#include <iostream>

#include "kernels/blur.h"
#include "kernels/fill.h"

int main() { std::cout << "blur: " << Blur() << "\nfill: " << Fill() << "\n" << std::ifstream("/proc/self/maps").rdbuf(); }
