"""What each language can be built for, and the targets that compile it."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load(":archs.bzl", "narrow", "specialize")
load(":names.bzl", "user_label")
load(":providers.bzl", "OffloadTargetsInfo")

NVIDIA_KINDS = ["cubin", "ptx"]
AMD_KINDS = ["amdgpu"]

# From each offload language to the kinds of architecture that it reaches.
_KINDS = {
    "cuda": NVIDIA_KINDS,
    "hip": AMD_KINDS,
    "openmp": ["amdgpu", "cpu", "cubin"],
}
_VENDOR_KINDS = {"amd": AMD_KINDS, "nvidia": NVIDIA_KINDS}

LANGUAGES = ["cc"] + _KINDS.keys()

ARCH_ATTRS = {
    "_configured_archs": attr.label(default = "//rules/private:configured_archs", providers = [OffloadTargetsInfo]),
    "_hip_platform": attr.label(default = "//rules:hip_platform", providers = [BuildSettingInfo]),
}

def reachable_archs(ctx, language, patterns, where, specific = []):
    """Lists the configured architectures that a language reaches and that match.

    Args:
      ctx: the context of a rule with ARCH_ATTRS.
      language: an offload language, a vendor, or "" for architectures of every kind.
      patterns: as in `only_archs`. With none, all match.
      where: the attribute that holds the patterns, for errors.
      specific: as in `specific_archs`. The patterns see the result.

    Returns:
      A list of architectures.
    """
    configured = ctx.attr._configured_archs[OffloadTargetsInfo].targets
    if language == "hip" and ctx.attr._hip_platform[BuildSettingInfo].value == "nvidia":
        language = "cuda"
    configured, reason = specialize(configured, specific)
    if reason:
        fail("specific_archs of {}: {}.".format(user_label(ctx.label, ctx.attr.macro_name), reason))
    archs, reason = narrow(configured, _KINDS.get(language) or _VENDOR_KINDS.get(language) or [arch.kind for arch in configured], patterns)
    if reason:
        fail("{}: {}.".format(where, reason))
    return archs

def _for_language(prefix, language):
    return Label("//rules/private/compilers:{}_{}".format(language, prefix)) if language in _KINDS else None

# Computed from `language`, a select() included, so that a target depends on one vendor's toolkit alone.
# Both are incompatible when no configured architecture suits the language, and so then is the rule.
COMPILER_ATTR = attr.label(default = lambda language: _for_language("compiler", language))
RUNTIME_ATTR = attr.label(default = lambda language: _for_language("runtime", language))
