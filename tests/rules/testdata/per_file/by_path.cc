static_assert(BY_PATH && AFTER_COPTS, "");
