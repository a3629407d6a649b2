constexpr const char* kMemory = "device";
