"""Conditions on the configured architectures, for `select()` and `target_compatible_with`."""

load("//rules/private:languages.bzl", "ARCH_ATTRS", "reachable_archs")
load("//rules/private:names.bzl", "user_label")
load("//rules/private:providers.bzl", "OffloadTargetsInfo")

def _any_arch_impl(ctx):
    where = "the architectures named by " + user_label(ctx.label, ctx.attr.macro_name)
    found = reachable_archs(ctx, ctx.attr.language, ctx.attr.archs, where, ctx.attr.specific_archs)
    return [config_common.FeatureFlagInfo(value = "yes" if found or ctx.attr.language == "cc" else "no")]

any_arch = rule(
    implementation = _any_arch_impl,
    doc = "A value for `flag_values`: `yes` when a configured architecture matches, else `no`.",
    attrs = ARCH_ATTRS | {
        "archs": attr.string_list(doc = "Patterns. With none, every architecture matches."),
        "language": attr.string(doc = "Counts only the architectures that this language reaches."),
        "macro_name": attr.string(doc = "The name that errors give."),
        "specific_archs": attr.string_list(doc = "As in `offload_library`."),
    },
)

def offload_condition(name, archs, **kwargs):
    """A condition for `select()`, true when a configured architecture matches.

    ```starlark
    offload_condition(name = "hopper", archs = [">=sm_90"])
    ```

    Args:
      name: the condition's name.
      archs: patterns, as in `only_archs`: `sm_90`, `>=sm_80` or `gfx9*`.
      **kwargs: common attributes, such as `visibility`.
    """
    if not archs:
        fail("offload_condition {} needs at least one pattern in archs.".format(name))
    any_arch(name = name + ".matches", archs = archs, macro_name = name, tags = ["manual"], visibility = ["//visibility:private"])
    native.config_setting(name = name, flag_values = {name + ".matches": "yes"}, **kwargs)

def _unmet_need_impl(ctx):
    configured = [arch.name for arch in ctx.attr._configured_archs[OffloadTargetsInfo].targets]
    reason = ctx.attr.reason + (" " + json.encode(ctx.attr.archs) if ctx.attr.archs else "")

    # `bazel build //...` passes over an incompatible target with no word of why.
    # buildifier: disable=print
    print("{}, and the configured architectures are: {}. See --@rules_offload//rules:archs.".format(reason, ", ".join(configured) or "none"))
    return [ctx.attr.constraint[platform_common.ConstraintValueInfo]]

_unmet_need = rule(
    implementation = _unmet_need_impl,
    doc = "A constraint that no platform has. Bazel analyses it only when a `select()` chooses it, and it then says why.",
    attrs = {
        "archs": attr.string_list(doc = "Patterns to list after the reason."),
        "constraint": attr.label(doc = "The `constraint_value`.", providers = [platform_common.ConstraintValueInfo]),
        "reason": attr.string(doc = "What is skipped, and what it needs."),
        "_configured_archs": ARCH_ATTRS["_configured_archs"],
    },
)

def need(name, reason, archs = [], **kwargs):
    """Declares a constraint that no platform has, for `requires`.

    Args:
      name: what a target needs. Bazel's error for an incompatible target shows it.
      reason: what is skipped, and what it needs.
      archs: patterns to list after the reason.
      **kwargs: common attributes.
    """
    native.constraint_value(name = name, constraint_setting = Label("//rules/private/needs:gpu"), **kwargs)
    _unmet_need(name = name + ".unmet", constraint = name, reason = reason, archs = archs, tags = ["manual"], **kwargs)

def _requires(condition, unmet):
    return select({condition: [], "//conditions:default": [unmet]})

def requires(condition, device):
    """Returns a `target_compatible_with` that skips a target unless a condition holds.

    Args:
      condition: an `offload_condition`.
      device: what it asks for: `NVIDIA_GPU`, `AMD_GPU`, `OpenMP_device` or `OpenCL_device`.

    Returns:
      A `select()`.
    """
    return _requires(condition, Label("//rules/private/needs:an_{}_among_the_configured_architectures.unmet".format(device)))

def narrowed(name, language, attrs):
    """Makes a rule incompatible when its `only_archs` leaves it no architecture.

    Args:
      name: the rule's name.
      language: its language.
      attrs: its attributes.

    Returns:
      The attributes, with `target_compatible_with` extended.
    """
    if not attrs.get("only_archs"):
        return attrs
    patterns, shown = attrs["only_archs"], attrs.get("macro_name", name)
    private = {"visibility": ["//visibility:private"]}
    any_arch(name = name + ".matches", archs = patterns, language = language, specific_archs = attrs.get("specific_archs"), macro_name = shown, tags = ["manual"], **private)
    native.config_setting(name = name + ".reachable", flag_values = {name + ".matches": "yes"}, tags = ["manual"], **private)

    wanted = "_or_".join(patterns) if type(patterns) == "list" else "its_only_archs"
    lacking = "{}.needs_a_configured_GPU_that_matches_{}".format(name, "".join([c if c.isalnum() or c in "<=>*+-" else "_" for c in wanted.elems()]))
    need(lacking, user_label(native.package_relative_label(":" + shown)) + ", and all that depends on it, is skipped: its only_archs are", patterns, **private)
    return attrs | {"target_compatible_with": (attrs.get("target_compatible_with") or []) + _requires(name + ".reachable", lacking + ".unmet")}
