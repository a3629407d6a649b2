#include <thrust/pair.h>

__global__ void first(thrust::pair<int, int>* pair) { pair->first = 1; }

void launch(thrust::pair<int, int>* pair) { first<<<1, 1>>>(pair); }
