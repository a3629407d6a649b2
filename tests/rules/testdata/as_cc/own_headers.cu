#ifdef __HIP__
#include <hip/hip_fp16.h>
#else
#include <cuda/std/version>
#endif
static_assert(OUR_OWN_COPY, "the toolkit's header won");
