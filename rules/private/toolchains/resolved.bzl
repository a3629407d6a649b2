"""Resolves a toolkit's toolchain in a target of its own.

Bazel fetches every toolchain that a rule declares, even an optional one, while a dependency can be chosen for each target.
"""

load("@bazel_skylib//lib:structs.bzl", "structs")
load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("//rules/private:names.bzl", "user_label")
load(":cpus.bzl", "EXEC_CPU_ATTRS", "exec_cpu")

_NO_TOOLCHAIN = """\
no {kind} toolchain runs on {cpu} and builds for the target platform. The pinned one runs on Linux on x86-64. Do one of these:
  - give offload.{kind} a toolkit for this processor, with path or archives
  - add an execution platform that has one, with --extra_execution_platforms
  - register a {kind}_toolkit of your own"""

_UNKNOWN_VERSION = """\
cuda_version is {chosen}, but MODULE.bazel declares only {declared}, and no other toolchain matches.
Name one of those. Or, in the root module and after the default's offload.cuda, add a toolkit of that name: if the version is pinned, offload.cuda(version = "{chosen}")."""

def _check_version(ctx, toolkit):
    """Refuses a choice of version that the resolution did not honour."""
    chosen, declared = ctx.attr.chosen[config_common.FeatureFlagInfo].value, ctx.attr.declared
    if not toolkit and chosen not in declared:
        fail(_UNKNOWN_VERSION.format(chosen = chosen, declared = ", ".join(declared)))
    numbers = chosen.split(".")[:2]
    if toolkit and ctx.attr.chosen[BuildSettingInfo].value and all([number.isdigit() for number in numbers]):
        found = [str(number) for number in toolkit.version]
        if found[:len(numbers)] != numbers:
            fail("cuda_version is {}, but the toolchain that Bazel chose, {}, is CUDA {}. Correct its name, or its target_settings.".format(chosen, user_label(toolkit.label), ".".join(found)))

def _resolved_toolkit(kind):
    toolchain_type = Label("//rules:{}_toolchain_type".format(kind))

    def implementation(ctx):
        toolkit = ctx.toolchains[toolchain_type]
        if ctx.attr.chosen:
            _check_version(ctx, toolkit)
        if not toolkit:
            fail(_NO_TOOLCHAIN.format(kind = kind, cpu = exec_cpu(ctx)))
        return [platform_common.ToolchainInfo(exec_cpu = exec_cpu(ctx), **structs.to_dict(toolkit)), config_common.FeatureFlagInfo(value = str(toolkit.label))]

    return rule(
        implementation = implementation,
        doc = "Gives the resolved toolkit, and its label as a value for `flag_values`.",
        attrs = EXEC_CPU_ATTRS | {
            "chosen": attr.label(doc = "The `chosen_version`, for a kind of toolkit that a build may have several of."),
            "declared": attr.string_list(doc = "The names that the module extension has for it."),
        },
        # With the C++ toolchain too, it gets the execution platform of the rules that use it.
        toolchains = [config_common.toolchain_type(toolchain_type, mandatory = False)] + use_cc_toolchain(),
    )

resolved_cuda_toolkit = _resolved_toolkit("cuda")
resolved_llvm_toolkit = _resolved_toolkit("llvm")
resolved_rocm_toolkit = _resolved_toolkit("rocm")

def check_runs_here(ctx, name, toolkit):
    """Refuses a toolkit whose programs were chosen for another processor than the one that a rule's actions run on.

    Args:
      ctx: the context of a rule with EXEC_CPU_ATTRS.
      name: the rule, for the error.
      toolkit: a resolved toolkit, or None.
    """
    if toolkit and toolkit.exec_cpu != exec_cpu(ctx):
        fail("{}: its actions run on {}, and its toolchain, {}, on {}. Put a platform that has the toolchain first in --extra_execution_platforms, or name its processor in exec_compatible_with.".format(
            name,
            exec_cpu(ctx),
            user_label(toolkit.label),
            toolkit.exec_cpu,
        ))

def _chosen_version_impl(ctx):
    asked = ctx.attr.variant[BuildSettingInfo].value or ctx.attr.flag[BuildSettingInfo].value
    return [BuildSettingInfo(value = asked), config_common.FeatureFlagInfo(value = asked or ctx.attr.default[BuildSettingInfo].value)]

chosen_version = rule(
    implementation = _chosen_version_impl,
    doc = "A value for `flag_values`: the name of the toolkit that the variant or the flag asks for, and else the default's. As a setting it is empty in that last case.",
    attrs = {
        "default": attr.label(doc = "A setting that holds the default's name.", providers = [BuildSettingInfo]),
        "flag": attr.label(doc = "The public flag.", providers = [BuildSettingInfo]),
        "variant": attr.label(doc = "The setting that `offload_variant` changes.", providers = [BuildSettingInfo]),
    },
)
