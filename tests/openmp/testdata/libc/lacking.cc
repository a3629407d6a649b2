#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

int main(int argc, char**) {
  char text[8] = "";
  int* made;
#pragma omp target map(text, made)
  {
    snprintf(text, sizeof text, "%d", argc);
    made = static_cast<int*>(calloc(strlen(text), std::array<int, 2>{}.at(argc)));
  }
}
