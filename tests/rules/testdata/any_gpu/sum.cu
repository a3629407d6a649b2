#include <thrust/device_ptr.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>

int sum(thrust::device_ptr<int> from) { return thrust::reduce(thrust::device, from.get(), from.get() + 2); }
