"""Parses and matches GPU architectures.

This file loads nothing, so that Go tests can run it through go.starlark.net. The link wrapper has a
parser of its own, and one table of cases tests both.
"""

_DIGITS = "0123456789"
_AMD_FEATURES = ["sramecc", "xnack"]
_SPELLINGS = "sm_80, sm_90a, compute_80, sm_86:compute_80, gfx90a, gfx90a:sramecc+:xnack-, gfx11-generic, spirv64 or cpu"
_SUFFIX_RANK = {"": 0, "a": 2, "f": 1}

# Of the GPUs that have family architectures, the one that is not in the family of its major version.
_LONER = 101

def _made_of(text, alphabet):
    return text != "" and text.strip(alphabet) == ""

def _arch(name, kind, vendor, processor, virtual = "", features = ()):
    """Describes an architecture.

    Args:
      name: the canonical spelling.
      kind: `cubin`, `ptx`, `amdgpu`, `spirv` or `cpu`.
      vendor: `nvidia`, `amd` or empty.
      processor: the name less a virtual architecture or features: `sm_86`, `compute_80`, `gfx90a`.
      virtual: for NVIDIA, the PTX that the front end makes.
      features: for AMD, the settings such as `xnack+`, in canonical order.
    """
    return struct(name = name, kind = kind, vendor = vendor, processor = processor, virtual = virtual, features = features)

def nvidia_level(name):
    """Splits an NVIDIA architecture's name.

    Args:
      name: such as `sm_90a` or `compute_80`.

    Returns:
      The number and the suffix, such as `(90, "a")`, or None for another shape.
    """
    prefix, _, rest = name.partition("_")
    suffix = rest[-1:] if rest[-1:] in ["a", "f"] else ""
    number = rest[:len(rest) - len(suffix)]
    if prefix not in ["sm", "compute"] or not _made_of(number, _DIGITS) or len(number) not in [2, 3] or number[0] == "0":
        return None
    return int(number), suffix

def _parse_nvidia(text):
    processor, colon, virtual = text.partition(":")
    level = nvidia_level(processor)
    if not level:
        return None, "expected sm_ or compute_, two or three digits, and at most one suffix, a or f"
    own_virtual = "compute_" + processor.partition("_")[2]
    if processor.startswith("compute_"):
        if colon:
            return None, "the machine code comes first, as in sm_86:compute_80"
        return _arch(text, "ptx", "nvidia", processor, virtual = text), ""
    if not colon or virtual == own_virtual:
        return _arch(processor, "cubin", "nvidia", processor, virtual = own_virtual), ""

    source = nvidia_level(virtual) if virtual.startswith("compute_") else None
    if not source:
        return None, "expected a virtual architecture after the colon, as in sm_86:compute_80"
    same_family = source[0] == level[0] or (source[0] // 10 == level[0] // 10 and _LONER not in [source[0], level[0]])
    if source[0] > level[0] or source[1] == "a" or (source[1] == "f" and not same_family):
        return None, "PTX for {} cannot be compiled for {}".format(virtual, processor)

    # As with nvcc, what is compiled from a family's PTX is code for that family.
    return _arch(text, "cubin", "nvidia", processor + ("" if level[1] else source[1]), virtual = virtual), ""

def _is_amd_processor(name):
    parts = name[len("gfx"):].split("-")
    if parts[-1] == "generic":
        return len(parts) in [2, 3] and all([_made_of(part, _DIGITS) and len(part) <= 2 for part in parts[:-1]])
    number = parts[0]
    return len(parts) == 1 and len(number) in [3, 4] and number[0] != "0" and _made_of(number[:-1], _DIGITS) and _made_of(number[-1], _DIGITS + "abcdef")

def _parse_amd(text):
    parts = text.split(":")
    if not _is_amd_processor(parts[0]):
        return None, "expected a processor such as gfx90a, gfx1100 or gfx11-generic"
    settings = {}
    for setting in parts[1:]:
        if setting[:-1] not in _AMD_FEATURES or setting[-1:] not in ["+", "-"]:
            return None, "expected sramecc+, sramecc-, xnack+ or xnack- after a colon"
        if setting[:-1] in settings:
            return None, "{} is given twice".format(setting[:-1])
        settings[setting[:-1]] = setting
    features = tuple(sorted(settings.values()))
    return _arch(":".join((parts[0],) + features), "amdgpu", "amd", parts[0], features = features), ""

def parse_arch(text):
    """Parses one architecture by its shape, so that a GPU newer than these rules is accepted.

    Args:
      text: the user's spelling.

    Returns:
      A pair: the architecture and "", or None and the reason.
    """
    if text in ["cpu", "spirv64"]:
        return _arch(text, "cpu" if text == "cpu" else "spirv", "", text), ""
    if text.startswith("gfx"):
        return _parse_amd(text)
    if text.startswith("sm_") or text.startswith("compute_"):
        return _parse_nvidia(text)
    return None, "expected a name such as " + _SPELLINGS

def _conflict(a, b):
    """Says why two different architectures cannot share one program, or returns ""."""
    if a.kind == "amdgpu" and a.processor == b.processor:
        if [feature[:-1] for feature in a.features] != [feature[:-1] for feature in b.features]:
            return "a feature must be set in all architectures of a processor or in none. Spell it out in both, or keep one"
    if a.kind == "cubin" and b.kind == "cubin" and a.processor.removesuffix("f") == b.processor.removesuffix("f"):
        return "both make machine code for one GPU. Keep one"
    return ""

def parse_archs(texts):
    """Parses a set of architectures and checks that one program can hold them all.

    Args:
      texts: the user's spellings. Repeats and surrounding spaces are ignored.

    Returns:
      A pair: the architectures in a fixed order and "", or None and the reason.
    """
    found = {}
    for text in texts:
        arch, reason = parse_arch(text.strip())
        if not arch:
            return None, "{} is not a GPU architecture: {}".format(repr(text), reason)
        found[arch.name] = arch
    archs = sorted(found.values(), key = lambda arch: (arch.kind, nvidia_level(arch.processor) or (0, ""), arch.name))
    for index, a in enumerate(archs):
        for b in archs[index + 1:]:
            reason = _conflict(a, b)
            if reason:
                return None, "{} and {} conflict: {}".format(a.name, b.name, reason)
    return archs, ""

def specialize(archs, names):
    """Puts a GPU's specific form, such as `sm_90a`, in the place of its plain one.

    Args:
      archs: parsed architectures.
      names: the forms that are asked for. One whose GPU has no plain or family architecture among `archs` changes nothing.

    Returns:
      A pair: the architectures and "", or None and the reason.
    """
    wanted = {}
    for name in names:
        level = nvidia_level(name)
        if not level or not level[1] or not name.startswith("sm_"):
            return None, "{} is not the specific form of a GPU: expected a name such as sm_90a or sm_100f".format(repr(name))
        if wanted.setdefault(level[0], name) != name:
            return None, "{} and {} are forms of one GPU. Keep one".format(wanted[level[0]], name)
    if not wanted:
        return archs, ""
    return parse_archs([
        wanted.get(nvidia_level(arch.processor)[0], arch.name) if arch.kind == "cubin" and not arch.processor.endswith("a") else arch.name
        for arch in archs
    ])

def link_plan(libraries, configured):
    """Decides which of each library's architectures goes into which device link.

    A GPU loads one image of a link. So a form that only some libraries have asked for takes the place of the GPU's
    plainer ones, and their code joins it.

    Args:
      libraries: for each library, its architectures.
      configured: the build's architectures.

    Returns:
      A dict from the name of each link's architecture to a list with, for each library, one of its architectures or None.
    """
    everything = {arch: None for archs in libraries for arch in archs if arch.kind != "ptx"}
    joined = {
        link: sorted([other for other in everything if link not in configured and _is_plainer(other, link)], key = _rank, reverse = True)
        for link in everything
    }
    replaced = [other for others in joined.values() for other in others]
    return {
        link.name: [([arch for arch in [link] + others if arch in archs] + [None])[0] for archs in libraries]
        for link, others in joined.items()
        if link not in replaced
    }

def _rank(arch):
    return _SUFFIX_RANK[nvidia_level(arch.processor)[1]]

def _is_plainer(a, b):
    """Tells whether two architectures are machine code for one GPU, and the first has fewer of its instructions."""
    return a.kind == "cubin" and b.kind == "cubin" and a.processor.rstrip("af") == b.processor.rstrip("af") and _rank(a) < _rank(b)

def virtual_architectures(archs):
    """Lists the PTX that NVIDIA architectures are made from, the one with the most features last.

    Args:
      archs: NVIDIA architectures.

    Returns:
      Names such as `compute_80`, each once.
    """
    levels = {arch.virtual: nvidia_level(arch.virtual) for arch in archs}
    return sorted(levels, key = lambda name: (levels[name][0], _SUFFIX_RANK[levels[name][1]]))

def cuda_arch_list(archs):
    """Returns the value that nvcc gives `__CUDA_ARCH_LIST__` for these NVIDIA architectures."""
    return ",".join({str(nvidia_level(name)[0] * 10): None for name in virtual_architectures(archs)})

_COMPARISONS = {
    "<": [-1],
    "<=": [-1, 0],
    ">": [1],
    ">=": [0, 1],
}

def _split_comparison(pattern):
    operand = pattern.lstrip("<>=")
    return pattern[:len(pattern) - len(operand)], operand.strip()

def pattern_error(pattern):
    """Says why a pattern of `only_archs` or `offload_condition` is malformed, or returns "".

    Args:
      pattern: an architecture, a comparison such as `>=sm_80`, or a prefix such as `gfx9*`.

    Returns:
      A string.
    """
    operator, operand = _split_comparison(pattern)
    if operator:
        level = nvidia_level(operand)
        return "" if operator in _COMPARISONS and level and not level[1] else "expected a comparison such as >=sm_80"
    if pattern.endswith("*"):
        stem = pattern[:-1]
        known = [prefix for prefix in ["sm_", "compute_", "gfx"] if stem.startswith(prefix) or prefix.startswith(stem)]
        return "" if known and "*" not in stem else "expected a prefix such as gfx9* or sm_*"
    return parse_arch(pattern)[1]

def matches(arch, pattern):
    """Tells whether an architecture matches a well-formed pattern.

    Args:
      arch: a parsed architecture.
      pattern: see `pattern_error`. What a pattern leaves out, a suffix or a feature, matches anything.

    Returns:
      A bool.
    """
    operator, operand = _split_comparison(pattern)
    if operator:
        if arch.vendor != "nvidia":
            return False
        difference = nvidia_level(arch.processor)[0] - nvidia_level(operand)[0]
        return max(-1, min(1, difference)) in _COMPARISONS[operator]
    if pattern.endswith("*"):
        return arch.name.startswith(pattern[:-1])
    wanted = parse_arch(pattern)[0]
    if wanted.vendor == "nvidia":
        return wanted.name in [arch.name, arch.processor, arch.processor.rstrip("af")]
    return wanted.processor == arch.processor and all([feature in arch.features for feature in wanted.features])

def narrow(archs, kinds, patterns):
    """Keeps the architectures of some kinds that match any of the patterns, or all of those kinds if there is none.

    Args:
      archs: parsed architectures.
      kinds: values of an architecture's `kind`.
      patterns: see `pattern_error`.

    Returns:
      A pair: the architectures and "", or None and the reason.
    """
    for pattern in patterns:
        reason = pattern_error(pattern)
        if reason:
            return None, "{} is not an architecture or a pattern: {}".format(repr(pattern), reason)
    return [
        arch
        for arch in archs
        if arch.kind in kinds and (not patterns or any([matches(arch, pattern) for pattern in patterns]))
    ], ""
