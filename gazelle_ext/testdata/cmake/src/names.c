const char* wave_name(void) {
  const char* class = "wave";  // C, and not C++
  return class;
}
