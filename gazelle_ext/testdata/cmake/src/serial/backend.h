constexpr const char* kMemory = "host";
