#include <thrust/execution_policy.h>
#include <thrust/reduce.h>

int narrow_sum(int* from) { return thrust::reduce(thrust::device, from, from + 2); }
