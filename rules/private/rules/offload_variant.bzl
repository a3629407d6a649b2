"""Builds a target for another set of GPU architectures, or with another CUDA."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:aspect.bzl", "offload_aspect")
load("//rules/private:names.bzl", "user_label")
load("//rules/private:providers.bzl", "OffloadInfo")

_ARCHS = str(Label("//rules/private:variant"))
_CUDA_VERSION = str(Label("//rules/private:variant_cuda_version"))
_NO_VARIANT = {_ARCHS: Label("//rules/private:no_variant"), _CUDA_VERSION: ""}

def _to_variant_impl(settings, attr):
    return {_ARCHS: attr.targets or settings[_ARCHS], _CUDA_VERSION: attr.cuda_version or settings[_CUDA_VERSION]}

_to_variant = transition(implementation = _to_variant_impl, inputs = _NO_VARIANT.keys(), outputs = _NO_VARIANT.keys())
_to_no_variant = transition(implementation = lambda _settings, _attr: _NO_VARIANT, inputs = [], outputs = _NO_VARIANT.keys())

def own_executable(ctx, info):
    """Forwards a program. Bazel wants a rule's executable to be a file of its own.

    Args:
      ctx: the context of an executable rule.
      info: the program's `DefaultInfo`.

    Returns:
      A `DefaultInfo`.
    """
    executable = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = executable, target_file = info.files_to_run.executable, is_executable = True)
    return DefaultInfo(executable = executable, files = depset([executable]), runfiles = info.default_runfiles)

def _offload_variant_impl(ctx):
    if not ctx.attr.targets and not ctx.attr.cuda_version:
        fail("{}: give targets, cuda_version or both.".format(user_label(ctx.label)))
    actual = ctx.attr.actual[0]
    info = actual[DefaultInfo]
    is_program = info.files_to_run.executable and info.files_to_run.runfiles_manifest
    forwarded = [actual[provider] for provider in [CcInfo, OffloadInfo, OutputGroupInfo] if provider in actual]
    if is_program:
        return [own_executable(ctx, info)] + forwarded + ([actual[RunEnvironmentInfo]] if RunEnvironmentInfo in actual else [])

    # Only now is it known that `actual` is no program, and an executable rule must still make one.
    refusal = ctx.actions.declare_file(ctx.label.name + ".not_a_program")
    ctx.actions.write(refusal, "#!/bin/sh\necho 'the actual of this offload_variant is not a program' >&2\nexit 1\n", is_executable = True)
    return [DefaultInfo(executable = refusal, files = info.files, runfiles = info.default_runfiles)] + forwarded

offload_variant = rule(
    implementation = _offload_variant_impl,
    doc = "A program, library or file, built for a declared set of GPU architectures, or with a given CUDA, whatever the flags say.",
    attrs = {
        "actual": attr.label(doc = "The target to build.", cfg = _to_variant, aspects = [offload_aspect], mandatory = True),
        "cuda_version": attr.string(doc = "The name of a CUDA toolkit, as for the flag."),
        "targets": attr.label(doc = "An `offload_targets`."),
    },
    executable = True,
)

tool_without_variant = rule(
    implementation = lambda ctx: [own_executable(ctx, ctx.attr.actual[0][DefaultInfo])],
    doc = "A tool that is built once, and not again, with Go's standard library, for each variant.",
    attrs = {"actual": attr.label(doc = "The tool.", cfg = _to_no_variant, allow_single_file = True, executable = True)},
    executable = True,
)
