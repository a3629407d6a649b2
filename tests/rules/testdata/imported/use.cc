#include <cstdio>

#include "sum.h"

bool use() {
  long total = sum(1, 2, 3, 4, 5, 6, 7, 8, 9, 1.0, 8, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0);
  std::printf("%ld, %s\n", total, sum_error());
  return total == 10000 + 285 + 758;
}
