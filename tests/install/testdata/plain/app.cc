#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>

#include "api/api.h"

int main(int, char** argv) {
  const std::string data = argv[0] + std::string(".runfiles/_main/plain/");
  std::cout << "app " << api_value() << "\n" << std::ifstream(data + "input.txt").rdbuf() << std::flush;
  return std::system((data + "helper").c_str()) != 0;
}
