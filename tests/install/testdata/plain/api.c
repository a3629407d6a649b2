#include "api/api.h"

int below_value(double);

int api_value(void) { return below_value(27); }
