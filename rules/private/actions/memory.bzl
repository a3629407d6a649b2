"""Tells Bazel's scheduler how much memory a compile takes, and the compilers how to take it."""

def _gigabytes(amount):
    return {"cpu": 1, "memory": int(amount * 1024)}

# Bazel takes only a function that is declared at the top of a file, so each size needs its own.
def _usual(_os, _inputs):
    return _gigabytes(0.5)

def _takes_1(_os, _inputs):
    return _gigabytes(1)

def _takes_2(_os, _inputs):
    return _gigabytes(2)

def _takes_3(_os, _inputs):
    return _gigabytes(3)

def _takes_4(_os, _inputs):
    return _gigabytes(4)

def _takes_6(_os, _inputs):
    return _gigabytes(6)

def _takes_8(_os, _inputs):
    return _gigabytes(8)

def _takes_12(_os, _inputs):
    return _gigabytes(12)

def _takes_16(_os, _inputs):
    return _gigabytes(16)

def _takes_24(_os, _inputs):
    return _gigabytes(24)

def _takes_32(_os, _inputs):
    return _gigabytes(32)

# From a value of `compile_memory_gb` to a `resource_set`.
RESOURCE_SETS = {0: _usual, 1: _takes_1, 2: _takes_2, 3: _takes_3, 4: _takes_4, 6: _takes_6, 8: _takes_8, 12: _takes_12, 16: _takes_16, 24: _takes_24, 32: _takes_32}

# A compiler of a small source spends a fifth of its time in page faults. With these, glibc takes memory in large pages.
ALLOCATOR_ENV = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216:glibc.malloc.mmap_threshold=33554432"}
