#include "primes/arithmetic/arithmetic.h"

kernel void count_primes(global uint* count) {
  if (is_prime(get_global_id(0))) atomic_inc(count);
}
