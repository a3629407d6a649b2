"""Describes LLVM to Bazel's toolchain resolution."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:names.bzl", "user_label")
load(":toolkit.bzl", "VERSION_ATTR", "files_below", "lay_out", "toolkit_info")

def _builtin_headers(ctx):
    """Returns a dict from a header's path in clang's resource folder to the file."""
    files = ctx.files.builtin_headers
    folders = [file.dirname + "/" for file in files if file.basename == "stddef.h"]
    if not folders:
        fail("builtin_headers of {} has no stddef.h. Give each file below lib/clang/VERSION/include.".format(user_label(ctx.label)))
    top = min(folders, key = len)
    return {file.path.removeprefix(top): file for file in files if file.path.startswith(top)}

def _llvm_toolkit_impl(ctx):
    resources = "lib/clang/{}/include/".format(ctx.attr.version.partition(".")[0])
    layout = lay_out(
        ctx,
        {"bin/clang": ctx.file.clang, "bin/ld.lld": ctx.file.lld} |
        {"lib/" + file.basename: file for file in ctx.files.shared_libraries} |
        {resources + place: file for place, file in _builtin_headers(ctx).items()},
    )
    runtime = ctx.attr.openmp_runtime
    linker_inputs = runtime[CcInfo].linking_context.linker_inputs.to_list() if runtime else []
    shared = [library.resolved_symlink_dynamic_library or library.dynamic_library for linker_input in linker_inputs for library in linker_input.libraries]
    return toolkit_info(
        ctx,
        parts = 1,
        builtin_headers = files_below(layout, resources),
        clang = layout.files["bin/clang"],
        libraries = {"openmp": runtime} if runtime else {},
        lld = layout.files["bin/ld.lld"],
        openmp = openmp_runtimes(ctx.files.openmp_device_runtimes, [file for file in shared if file], "openmp_device_runtimes of " + user_label(ctx.label)),
        shared_libraries = depset([layout.files["lib/" + file.basename] for file in ctx.files.shared_libraries]),
    )

def openmp_runtimes(device, host, origin):
    """Describes OpenMP's runtimes.

    Args:
      device: the GPUs' runtimes.
      host: the host's shared libraries.
      origin: where the user chose them, for errors.

    Returns:
      A struct of the arguments, with `device` as a dict by file name.
    """
    return struct(device = {file.basename: file for file in device}, host = host, origin = origin)

llvm_toolkit = rule(
    implementation = _llvm_toolkit_impl,
    doc = "clang and lld, for a `toolchain` of type `@rules_offload//rules:llvm_toolchain_type`.",
    attrs = {
        "builtin_headers": attr.label_list(doc = "The files below `lib/clang/VERSION/include`.", allow_files = True, cfg = "exec", mandatory = True),
        "clang": attr.label(doc = "The compiler itself, and not a script around it.", allow_single_file = True, cfg = "exec", mandatory = True),
        "lld": attr.label(doc = "The linker.", allow_single_file = True, cfg = "exec", mandatory = True),
        "openmp_device_runtimes": attr.label_list(doc = "For OpenMP on GPUs: `libompdevice.a` for AMD's, `libomptarget-nvptx.bc` for NVIDIA's.", allow_files = True),
        "openmp_runtime": attr.label(doc = "For OpenMP: a C++ library with `omp.h` and the shared `libomptarget` and `libomp`.", providers = [CcInfo]),
        "shared_libraries": attr.label_list(doc = "What the two programs load from `../lib` when they start.", allow_files = True, cfg = "exec"),
        "version": VERSION_ATTR,
    },
)
