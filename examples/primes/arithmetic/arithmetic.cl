#include "primes/arithmetic/arithmetic.h"

bool is_prime(uint n) {
  for (uint divisor = 2; divisor <= n / divisor; ++divisor) {
    if (n % divisor == 0) return false;
  }
  return n >= 2;
}
