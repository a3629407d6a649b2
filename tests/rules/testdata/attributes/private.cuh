constexpr int kPrivate = 7;
