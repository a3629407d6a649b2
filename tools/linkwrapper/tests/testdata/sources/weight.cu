// Only a function, so a link takes it from an archive only when it is needed.
#include "gpu.h"

namespace blur {
__device__ int weight(int x) { return 3 * x + 1; }
}
