"""Describes AMD's toolkit to Bazel's toolchain resolution."""

load(":toolkit.bzl", "LIBRARIES_ATTR", "VERSION_ATTR", "checked_libraries", "files_below", "lay_out", "toolkit_info")

def _rocm_toolkit_impl(ctx):
    bitcode = {"amdgcn/bitcode/" + file.basename: file for file in ctx.files.device_libraries}
    layout = lay_out(ctx, {"share/hip/version": ctx.file.version_file} | bitcode)
    return toolkit_info(
        ctx,
        parts = 2,
        device_libraries = files_below(layout, "amdgcn/"),
        libraries = checked_libraries(ctx, "rocm"),
        root = layout.root,
        version_file = layout.files["share/hip/version"],
    )

rocm_toolkit = rule(
    implementation = _rocm_toolkit_impl,
    doc = "What clang needs of ROCm, and its libraries, for a `toolchain` of type `@rules_offload//rules:rocm_toolchain_type`. For HIP, `libraries` needs `hip_runtime`.",
    attrs = {
        "device_libraries": attr.label_list(doc = "The bitcode that an installation keeps in `amdgcn/bitcode`.", allow_files = [".bc"], mandatory = True),
        "libraries": LIBRARIES_ATTR,
        "version": VERSION_ATTR,
        "version_file": attr.label(doc = "`share/hip/version`, by which clang knows a ROCm folder.", allow_single_file = True, mandatory = True),
    },
)
