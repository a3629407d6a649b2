"""What a file's suffix says of it. Gazelle evaluates this file too, so it loads nothing."""

def _suffix(kind, language = "cc", cc_rules = True, claimed = True):
    """Describes one suffix.

    Args:
      kind: `source`, `assembly`, `header`, or `fragment` for a header that is only valid where it is included.
      language: the one that it suggests.
      cc_rules: whether Bazel's own C++ rules take it in `srcs`.
      claimed: False if Gazelle is to list such a file only when code includes it, like one of an unknown suffix.
    """
    return {"cc_rules": cc_rules, "claimed": claimed, "kind": kind, "language": language}

# buildifier: disable=unsorted-dict-items
SUFFIXES = {
    "cu": _suffix("source", "cuda", cc_rules = False),
    "hip": _suffix("source", "hip", cc_rules = False),
    "cl": _suffix("source", "opencl", cc_rules = False),
    "clcpp": _suffix("source", "opencl", cc_rules = False),
    "c": _suffix("source"),
    "cc": _suffix("source"),
    "cpp": _suffix("source"),
    "cxx": _suffix("source"),
    "c++": _suffix("source"),
    "C": _suffix("source"),
    "s": _suffix("assembly"),
    "S": _suffix("assembly"),
    "h": _suffix("header"),
    "hh": _suffix("header"),
    "hpp": _suffix("header"),
    "hxx": _suffix("header"),
    "H": _suffix("header"),
    "cuh": _suffix("header", "cuda", cc_rules = False),
    "clh": _suffix("header", "opencl", cc_rules = False),
    "inc": _suffix("fragment"),
    "inl": _suffix("fragment"),
    "ipp": _suffix("fragment"),
    "tcc": _suffix("fragment"),
    "tpp": _suffix("fragment", cc_rules = False),
    # To claim it would change BUILD files that Gazelle has written.
    "h++": _suffix("header", claimed = False),
    # It is also the suffix of a Windows library's list of exports.
    "def": _suffix("fragment", cc_rules = False, claimed = False),
}

def _where(kinds, languages = None, only_cc_rules = False):
    return [
        suffix
        for suffix, row in SUFFIXES.items()
        if row["kind"] in kinds and (not languages or row["language"] in languages) and (row["cc_rules"] or not only_cc_rules)
    ]

HEADER_EXTENSIONS = _where(["header", "fragment"])

# The headers that Bazel's own C++ rules know, and the files that they compile.
CC_RULES_HEADER_EXTENSIONS = _where(["header", "fragment"], only_cc_rules = True)
CC_RULES_SOURCE_EXTENSIONS = _where(["source", "assembly"], only_cc_rules = True)

# The sources of C++, which are not those of C, and those of CUDA and HIP.
CPP_EXTENSIONS = [suffix for suffix in _where(["source"], ["cc"]) if suffix != "c"]
CUDA_AND_HIP_EXTENSIONS = _where(["source"], ["cuda", "hip"])
