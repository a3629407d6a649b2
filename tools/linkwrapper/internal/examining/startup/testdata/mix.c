/* A constructor that reports what integer code of many shapes computes. It neither divides nor rotates. */
typedef unsigned long u64;
void report(u64 mark, u64 value);

static volatile u64 seed = 0x9e3779b97f4a7c15;
static struct { signed char small; short middle; int wide; u64 whole; } rows[16];

__attribute__((noinline)) static u64 seventh(u64 a, u64 b, u64 c, u64 d, u64 e, u64 f, u64 g, u64 h, u64 i) {
  return a + 3 * b - c + (d & e) + (f | g) * h - i;
}

__attribute__((noinline)) static u64 choose(u64 x, unsigned which) {
  switch (which) {
    case 0: return x >> 7;
    case 1: return (long)x >> 9;
    case 2: return (unsigned)x << 5;
    case 3: return -x;
    case 4: return ~x & 0x00ff00ff00ff00ff;
    case 5: return (int)x < 0 ? x + 11 : x - 13;
    case 6: return (long)(int)x * (int)(x >> 32);
    default: return x << (x & 31);
  }
}

static u64 (*volatile indirect)(u64, unsigned) = choose;

__attribute__((constructor)) static void mix(void) {
  u64 x = seed;
  for (int i = 0; i < 64; ++i) {
    x = x * 6364136223846793005 + 1442695040888963407;
    rows[x >> 60].small = x >> 8;
    rows[x >> 60].middle = x >> 16;
    rows[x >> 60].wide += x >> 24;
    rows[i & 15].whole ^= indirect(x, x >> 40 & 7);
    x += rows[x >> 56 & 15].small + rows[x >> 52 & 15].middle + rows[x >> 48 & 15].wide + rows[x >> 44 & 15].whole;
    x += (x < seed) + 2 * ((int)x >= (int)seed) + 4 * ((x & 0x400) != 0 && (unsigned char)x > 77);
    report(0x5eed, seventh(x, i, x >> 3, x, seed, i, 5, x >> 11, 9));
  }
}
