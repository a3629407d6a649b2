#include <thrust/execution_policy.h>
#include <thrust/reduce.h>

int sum(const int* data, int count) { return thrust::reduce(thrust::device, data, data + count); }
