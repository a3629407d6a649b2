#include <wave/wave.h>

int main() { return sum(Wave{{1, 2, 3, 4}}) == 10 ? 0 : 1; }
