"""Chooses among the back ends of a tree that has several."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//rules/private:languages.bzl", "ARCH_ATTRS", "reachable_archs")

# In the order in which `auto` prefers them.
BACKENDS = ["cuda", "hip", "openmp", "cpu"]

def _chosen_backend_impl(ctx):
    backend = ctx.attr._backend[BuildSettingInfo].value
    if backend == "auto":
        backend = [name for name in BACKENDS if name == "cpu" or reachable_archs(ctx, name, [], "")][0]
    return [config_common.FeatureFlagInfo(value = backend)]

chosen_backend = rule(
    implementation = _chosen_backend_impl,
    doc = "A value for `flag_values`: that of the `backend` flag, or for `auto` the first language that reaches a configured architecture.",
    attrs = ARCH_ATTRS | {"_backend": attr.label(default = "//rules:backend", providers = [BuildSettingInfo])},
)
