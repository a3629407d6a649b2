#include "weights.h"

int bias = 0;

/* The parameter's name is a keyword of C++. */
int Weight(int new) { return new * new + bias; }
