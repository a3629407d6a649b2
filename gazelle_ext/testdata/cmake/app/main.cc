#include <wave/wave.h>

#include <concepts>
#include <cstdio>

extern "C" const char* wave_name();

int main(int argc, char**) {
  std::same_as<Wave> auto wave = Wave{};
  if (argc > 1) step(&wave);
  std::printf("%s: %s %s on %s, in %s memory\n", GREETING, wave_name(), WAVE_VERSION, WAVE_BACKEND, memory());
}
