"""Conditions on the configured targets, for `select()` and `target_compatible_with`."""

load("//rules/private:languages.bzl", "TARGET_ATTRS", "reachable_targets")
load("//rules/private:names.bzl", "user_label")

def _any_target_impl(ctx):
    where = "the targets named by " + user_label(ctx.label, ctx.attr.macro_name)
    found = reachable_targets(ctx, ctx.attr.language, ctx.attr.archs, where)
    return [config_common.FeatureFlagInfo(value = "yes" if found or ctx.attr.language == "cc" else "no")]

any_target = rule(
    implementation = _any_target_impl,
    doc = "A value for `flag_values`: `yes` when a configured target matches, else `no`.",
    attrs = TARGET_ATTRS | {
        "archs": attr.string_list(doc = "Patterns. With none, every target matches."),
        "language": attr.string(doc = "Counts only the targets that this language reaches."),
        "macro_name": attr.string(doc = "The name that errors give."),
    },
)

def offload_condition(name, archs, **kwargs):
    """A condition for `select()`, true when a configured target matches.

    Args:
      name: the condition's name.
      archs: patterns, as in `only_archs`: `sm_90`, `>=sm_80` or `gfx9*`.
      **kwargs: common attributes, such as `visibility`.
    """
    if not archs:
        fail("offload_condition {} needs at least one pattern in archs.".format(name))
    any_target(name = name + ".matches", archs = archs, macro_name = name, tags = ["manual"], visibility = ["//visibility:private"])
    native.config_setting(name = name, flag_values = {name + ".matches": "yes"}, **kwargs)

def requires(condition):
    """Returns a `target_compatible_with` that skips a target unless a condition holds."""
    return select({condition: [], "//conditions:default": [Label("@platforms//:incompatible")]})

def narrowed(name, language, attrs):
    """Makes a rule incompatible when its `only_archs` leaves it no target.

    Args:
      name: the rule's name.
      language: its language.
      attrs: its attributes.

    Returns:
      The attributes, with `target_compatible_with` extended.
    """
    if not attrs.get("only_archs"):
        return attrs
    private = {"tags": ["manual"], "visibility": ["//visibility:private"]}
    any_target(name = name + ".matches", archs = attrs["only_archs"], language = language, macro_name = attrs.get("macro_name", name), **private)
    native.config_setting(name = name + ".reachable", flag_values = {name + ".matches": "yes"}, **private)
    return attrs | {"target_compatible_with": (attrs.get("target_compatible_with") or []) + requires(name + ".reachable")}
