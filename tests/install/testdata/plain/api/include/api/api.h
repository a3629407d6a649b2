#pragma once

#include "numbers/factor.h"

#ifdef __cplusplus
extern "C"
#endif
int api_value(void);
