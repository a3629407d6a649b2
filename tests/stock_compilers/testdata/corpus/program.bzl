"""Builds each program of the corpus with flags of its own, so that one Bazel command builds them all."""

load("@rules_offload//rules:defs.bzl", "offload_binary", "offload_library")

_FLAGS = {name: "@rules_offload//rules:" + name for name in ["archs", "cuda_compiler", "device_lto"]}

_to_flags = transition(
    implementation = lambda _, attr: {flag: getattr(attr, name) for name, flag in _FLAGS.items()},
    inputs = [],
    outputs = _FLAGS.values(),
)

def _with_flags_impl(ctx):
    link = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = link, target_file = ctx.executable.actual)
    return [DefaultInfo(files = depset([link], transitive = [ctx.attr.actual[0][DefaultInfo].default_runfiles.files]))]

_with_flags = rule(
    implementation = _with_flags_impl,
    attrs = {
        "actual": attr.label(cfg = _to_flags, executable = True),
        "archs": attr.string_list(),
        "cuda_compiler": attr.string(),
        "device_lto": attr.bool(),
    },
)

def program(name, srcs, archs, cuda_compiler, device_lto, deps, **options):
    """Declares a program of the first source, over a library of the others."""
    options |= {"tags": ["manual"]}
    offload_library(name = name + "_library", srcs = srcs[1:], hdrs = native.glob(["*.h"]), **options)
    offload_binary(name = name + "_program", srcs = srcs[:1], deps = deps + [name + "_library"], **options)
    _with_flags(name = name, actual = name + "_program", archs = archs, cuda_compiler = cuda_compiler, device_lto = device_lto)
