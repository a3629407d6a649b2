#include <stdio.h>

#include "api/api.h"

int main(void) { printf("value %d\n", OFFSET + FACTOR * api_value()); }
