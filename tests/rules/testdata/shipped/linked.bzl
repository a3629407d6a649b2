"""A program rule that the check does not know, as another language's would be."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "find_cc_toolchain", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

def _impl(ctx):
    toolchain = find_cc_toolchain(ctx)
    return [DefaultInfo(executable = cc_common.link(
        name = ctx.label.name,
        actions = ctx.actions,
        cc_toolchain = toolchain,
        feature_configuration = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain),
        linking_contexts = [dep[CcInfo].linking_context for dep in ctx.attr.deps],
    ).executable)]

linked_by_another_rule = rule(implementation = _impl, attrs = {"deps": attr.label_list()}, executable = True, fragments = ["cpp"], toolchains = use_cc_toolchain())
