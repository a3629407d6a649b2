extern "C" void host_helper() {}
