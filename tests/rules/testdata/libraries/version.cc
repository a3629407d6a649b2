#include HEADER

// Each maths library tells its version without a GPU.
int main() {
  int major = 0;
  return GET_PROPERTY(MAJOR_VERSION, &major) || major < 10;
}
