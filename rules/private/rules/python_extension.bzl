"""The rules after the `cc_shared_library` in an `offload_python_extension`."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private/actions:linkwrapper.bzl", "LINKWRAPPER_ATTRS", "rule_name")
load("//rules/private/actions:python.bzl", "check_import", "keep_run_path")

def _python_extension_impl(ctx):
    file, module = ctx.files.actual[0], ctx.attr.module_name
    if not file.basename.startswith(module + ".") or file.extension != "so":
        fail("suffix of {}: Python would not import {}. Give one such as \".so\" or \".abi3.so\".".format(rule_name(ctx), file.basename))
    runfiles = ctx.runfiles([file]).merge_all([part[DefaultInfo].default_runfiles for part in [ctx.attr.actual, ctx.attr.roots]])
    return [
        # A py_library takes any target with this provider in its deps, and PyInfo would need rules_python.
        CcInfo(),
        DefaultInfo(files = depset([file]), runfiles = runfiles),
        OutputGroupInfo(_validation = depset([check_import(ctx, file, module, runfiles.files)])),
    ]

python_extension = rule(
    implementation = _python_extension_impl,
    doc = "A `cc_shared_library` as a dependency of Python's rules.",
    attrs = LINKWRAPPER_ATTRS | {
        "actual": attr.label(doc = "The `cc_shared_library`.", mandatory = True),
        "allow_undefined": attr.bool(doc = "As in the macro."),
        "module_name": attr.string(doc = "The name that Python imports.", mandatory = True),
        "roots": attr.label(doc = "Its one dependency, which has the runfiles of the libraries.", mandatory = True),
    },
    provides = [CcInfo],
)

def _python_wheel_file_impl(ctx):
    output = ctx.actions.declare_file(paths.join(ctx.label.name, ctx.attr.folder, ctx.file.actual.basename))
    keep_run_path(ctx, ctx.file.actual, ctx.attr.run_path, output)
    return [DefaultInfo(files = depset([output]))]

python_wheel_file = rule(
    implementation = _python_wheel_file_impl,
    doc = "A copy of an extension module that finds its libraries where wheels install them.",
    attrs = LINKWRAPPER_ATTRS | {
        "actual": attr.label(doc = "The `python_extension`.", allow_single_file = True, mandatory = True),
        "folder": attr.string(doc = "The module's folder in the wheel."),
        "run_path": attr.string(doc = "The part of its run path that is for the wheel.", mandatory = True),
    },
)
