constexpr int kBody = 4;
