"""The forms of an OpenCL program, and the GPU architectures that each is for."""

# The source suits any device.
_PATTERNS = {
    "hsaco": ["gfx*"],
    "ptx": ["compute_*", "sm_*"],
    "source": ["compute_*", "gfx*", "sm_*", "spirv64"],
    "spirv": ["spirv64"],
}

FORMATS = _PATTERNS.keys()

def patterns_of(formats):
    """Returns the patterns, as in `only_archs`, of the architectures that some formats are for."""
    return [pattern for format in formats for pattern in _PATTERNS[format]]

def compiler_name(formats):
    """Names the target in this package that makes some formats. The rule itself reports an unknown one."""
    return "_".join([format for format in FORMATS if format in formats]) or "source"

def _subsets(items):
    subsets = [[]]
    for item in items:
        subsets += [subset + [item] for subset in subsets]
    return subsets[1:]

COMPILERS = {compiler_name(formats): formats for formats in _subsets(FORMATS)}
