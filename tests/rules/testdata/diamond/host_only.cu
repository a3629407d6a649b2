int host_only() { return 2; }
