"""The toolkits that have a lock file. Gazelle evaluates this file too, so it loads nothing."""

# Each toolkit's pinned versions. The first is the default.
PINNED = {
    "cuda": ["12.9", "12.4", "12.6", "12.8", "13.0", "13.1", "13.2"],
    "llvm": ["21"],
    "opencl": ["3.0"],
    "rocm": ["6.4"],
    "sysroot": ["2.28"],
}
