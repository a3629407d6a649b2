"""Which AMD processors each version of the HIP runtime is known not to load.

The runtime has a table of processors, and ignores any other GPU and any other image. A name that is in neither list
here is let through, so that a new GPU needs no new release of these rules. This file loads nothing, so that a Go
test can compare it with the pinned runtime's own table.
"""

# From a processor to the last version that is known to lack it.
_TOO_NEW = {
    "gfx10-1-generic": (6, 3),
    "gfx10-3-generic": (6, 3),
    "gfx11-generic": (6, 3),
    "gfx1152": (6, 3),
    "gfx1153": (6, 3),
    "gfx12-5-generic": (6, 4),
    "gfx12-generic": (6, 3),
    "gfx1250": (6, 4),
    "gfx1251": (6, 4),
    "gfx9-4-generic": (6, 3),
    "gfx9-generic": (6, 3),
    "gfx950": (6, 4),
}

# What clang compiles for, and these versions do not run on Linux.
_UNSUPPORTED = ["gfx600", "gfx601", "gfx602", "gfx700", "gfx701", "gfx702", "gfx703", "gfx704", "gfx705", "gfx909"]
_UNSUPPORTED_IN = [(6, 3), (6, 4)]

def cannot_load(version, processor):
    """Says why a HIP runtime cannot load a processor's code, and what to do.

    Args:
      version: the runtime's major and minor version, as a tuple.
      processor: such as `gfx90a`.

    Returns:
      A message, or "" if the runtime is not known to lack the processor.
    """
    problem = "HIP runtime {}.{} cannot load code for {}.".format(version[0], version[1], processor)
    cure = "Name the GPUs of that family in its place" if processor.endswith("-generic") else "Leave it out, with only_archs or from the configured architectures"
    if processor in _TOO_NEW and version <= _TOO_NEW[processor]:
        newer = "or use a runtime later than {}.{}: name a ROCm with offload.rocm(path = ...), or point --@rules_offload//rules/libs:hip_runtime at a target of your own."
        return "{} {}, {}".format(problem, cure, newer.format(*_TOO_NEW[processor]))
    if processor in _UNSUPPORTED and version in _UNSUPPORTED_IN:
        return "{} {}.".format(problem, cure)
    return ""
