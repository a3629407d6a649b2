static_assert(!AFTER_COPTS, "");
