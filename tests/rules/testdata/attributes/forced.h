constexpr int kForced = 6;
