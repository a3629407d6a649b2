constexpr int list[] = {LIST};
static_assert(sizeof list == 2 * sizeof(int) && AFTER_COPTS, "");
#ifdef BY_PATH
#error
#endif
