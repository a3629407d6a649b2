constexpr int kTwice = 2;
