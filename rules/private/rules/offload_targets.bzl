"""Sets of GPU architectures, and the set that the flags choose."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//rules/private:archs.bzl", "parse_archs")
load("//rules/private:names.bzl", "user_label")
load("//rules/private:providers.bzl", "OffloadTargetsInfo")
load("//rules/private:spellings.bzl", "split_archs")

def checked_archs(texts, where):
    """Parses a set of architectures, or fails.

    Args:
      texts: the user's spellings.
      where: the attribute or flag that holds them.

    Returns:
      A list of architectures.
    """
    archs, reason = parse_archs(texts)
    if reason:
        fail("{}: {}.".format(where, reason))
    return archs

def _offload_targets_impl(ctx):
    inherited = [arch.name for dep in ctx.attr.deps for arch in dep[OffloadTargetsInfo].targets]
    return [OffloadTargetsInfo(targets = checked_archs(ctx.attr.archs + inherited, "archs of " + user_label(ctx.label)))]

offload_targets = rule(
    implementation = _offload_targets_impl,
    doc = "A named set of GPU architectures, for the `targets` flag and for `offload_variant`.",
    attrs = {
        "archs": attr.string_list(doc = "Architectures such as `sm_80`, `compute_90` and `gfx942:xnack-`."),
        "deps": attr.label_list(doc = "Other sets to include.", providers = [OffloadTargetsInfo]),
    },
    provides = [OffloadTargetsInfo],
)

def _configured_archs_impl(ctx):
    archs = split_archs(",".join(ctx.attr.archs[BuildSettingInfo].value))
    if archs == ["none"]:
        return [OffloadTargetsInfo(targets = [])]
    if OffloadTargetsInfo in ctx.attr.variant:
        return [ctx.attr.variant[OffloadTargetsInfo]]
    if archs:
        return [OffloadTargetsInfo(targets = checked_archs(archs, "--@rules_offload//rules:archs"))]
    return [ctx.attr.targets[OffloadTargetsInfo]]

configured_archs = rule(
    implementation = _configured_archs_impl,
    doc = "The architectures of this configuration: none with `archs=none`, and otherwise the variant's, `archs` or `targets`.",
    attrs = {
        "archs": attr.label(doc = "The `archs` flag.", providers = [BuildSettingInfo]),
        "targets": attr.label(doc = "The `targets` flag.", providers = [OffloadTargetsInfo]),
        "variant": attr.label(doc = "The setting that `offload_variant` changes."),
    },
    provides = [OffloadTargetsInfo],
)
