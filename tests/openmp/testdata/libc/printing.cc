#include <array>
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>

int main(int argc, char**) {
#pragma omp target
  {
    assert(argc != 2);
    if (argc == 3) abort();
    std::array<char, 4> word = {};
    char* heap = static_cast<char*>(malloc(argc + 1));
    memset(heap, 'a', argc);
    memcpy(word.data(), heap, argc);
    memmove(heap + 1, heap, argc);
    printf("%d %s %.1f %d\n", argc, &word[argc - 1], 0.5, memcmp(heap, word.data(), argc));
    puts("done");
    free(heap);
  }
}
