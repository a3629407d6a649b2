"""What each language can be built for, and the targets that compile it."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load(":names.bzl", "user_label")
load(":providers.bzl", "OffloadTargetsInfo")
load(":targets.bzl", "narrow", "specialize")

NVIDIA_KINDS = ["cubin", "ptx"]
AMD_KINDS = ["amdgpu"]

# From each offload language to the kinds of target that it reaches.
_KINDS = {
    "cuda": NVIDIA_KINDS,
    "hip": AMD_KINDS,
    "openmp": ["amdgpu", "cpu", "cubin"],
}
_VENDOR_KINDS = {"amd": AMD_KINDS, "nvidia": NVIDIA_KINDS}

LANGUAGES = ["cc"] + _KINDS.keys()

TARGET_ATTRS = {
    "_configured_targets": attr.label(default = "//rules/private:configured_targets", providers = [OffloadTargetsInfo]),
    "_hip_platform": attr.label(default = "//rules:hip_platform", providers = [BuildSettingInfo]),
}

def reachable_targets(ctx, language, patterns, where, specific = []):
    """Lists the configured targets that a language reaches and that match.

    Args:
      ctx: the context of a rule with TARGET_ATTRS.
      language: an offload language, a vendor, or "" for targets of every kind.
      patterns: as in `only_archs`. With none, all match.
      where: the attribute that holds the patterns, for errors.
      specific: as in `specific_archs`. The patterns see the result.

    Returns:
      A list of targets.
    """
    configured = ctx.attr._configured_targets[OffloadTargetsInfo].targets
    if language == "hip" and ctx.attr._hip_platform[BuildSettingInfo].value == "nvidia":
        language = "cuda"
    configured, reason = specialize(configured, specific)
    if reason:
        fail("specific_archs of {}: {}.".format(user_label(ctx.label, ctx.attr.macro_name), reason))
    targets, reason = narrow(configured, _KINDS.get(language) or _VENDOR_KINDS.get(language) or [target.kind for target in configured], patterns)
    if reason:
        fail("{}: {}.".format(where, reason))
    return targets

def _for_language(prefix, language):
    return Label("//rules/private/compilers:{}_{}".format(language, prefix)) if language in _KINDS else None

# Computed from `language`, a select() included, so that a target depends on one vendor's toolkit alone.
# Both are incompatible when no configured target suits the language, and so then is the rule.
COMPILER_ATTR = attr.label(default = lambda language: _for_language("compiler", language))
RUNTIME_ATTR = attr.label(default = lambda language: _for_language("runtime", language))
