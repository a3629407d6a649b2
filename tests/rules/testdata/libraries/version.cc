#include HEADER

// A function that does real work makes the link find all that an archive needs.
auto* volatile worker = &WORKER;

// Each maths library tells its version without a GPU.
int main() {
  int major = 0;
  return !worker || GET_PROPERTY(MAJOR_VERSION, &major) || major < 10;
}
