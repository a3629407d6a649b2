#include <stdio.h>

#include "api/api.h"

int twice(int);

int main(void) { printf("%d\n", OFFSET + FACTOR * twice(api_value())); }
