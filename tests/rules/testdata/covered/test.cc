#include <cstdlib>
#include <string>
int sign(int n);
// The second process adds its count to those of the first.
int main(int argc, char** argv) {
  if (argc > 1) return sign(0) != 1;
  return sign(1) + sign(2) != 2 || std::system((std::string(argv[0]) + " again").c_str());
}
