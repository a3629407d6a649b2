int base_value(void) { return 10000; }
