#include "helper.h"
#include "private.clh"

constant long kSteps[2] = {0, 1000};

void add_square(Total* total, long x) { total->value += scaled(SQUARE(x)) * OWN; }
