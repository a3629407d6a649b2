#include "bare/bare.h"

__managed__ int total;
static __managed__ int hidden = 2;
namespace tally {
__managed__ float unused[4];
}
__device__ int ordinary;

int* address() { return &hidden; }
__global__ void add() { total += hidden + ordinary; }

#ifdef WITH_MAIN
int main() { return 0; }
#endif
