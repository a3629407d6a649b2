// Static initializers that go astray when nothing outside the file answers. Link-time optimization
// joins them, and the registration of kernels, into one function.
#include <cstdlib>
#include <ctime>
#include <list>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

std::map<std::string, std::vector<int>> registry = {{"first name that is long", {1, 2, 3}}, {"second", {4}}};
std::list<int> numbers(100, 7);

int sum = [] {
  int total = 0;
  for (int n : numbers) total += n;
  return total;
}();

int waited = [] {
  while (std::time(nullptr) == 0) {
  }
  return 1;
}();

void* needed = [] {
  void* memory = std::malloc(16);
  if (!memory) throw std::runtime_error("no memory");
  return memory;
}();

char table[1 << 24];
int filled = [] {
  for (volatile char& c : table) c = 1;
  return 1;
}();
