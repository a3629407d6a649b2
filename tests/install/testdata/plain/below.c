#include <math.h>

int vendor_value(void);

int below_value(double cube) { return (int)round(cbrt(cube)) + vendor_value(); }
