"""A library that a toolchain of the user's own gives."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:names.bzl", "user_label")
load("//rules/private:providers.bzl", "VendorLibraryInfo")
load("//rules/private/rules:vendor_library.bzl", "vendor_offload_info")

def _given_library_impl(ctx):
    toolkit, name = ctx.attr.toolkit[platform_common.ToolchainInfo], ctx.attr.library
    if name == "cuda_headers":
        return [CcInfo(compilation_context = toolkit.headers), VendorLibraryInfo(hip_version = ())]
    if name not in toolkit.libraries:
        cure = "Give it an openmp_runtime" if name == "openmp" else "Add that to its libraries, or point --@rules_offload//rules/libs:{} at a target of your own".format(name)
        fail("the toolchain {} has no {}. {}.".format(user_label(toolkit.label), name, cure))
    library = toolkit.libraries[name]

    # cc_shared_library leaves out an input whose owner it cannot find, and it does not look behind a toolchain.
    inputs = library[CcInfo].linking_context.linker_inputs.to_list()
    owned = cc_common.create_linker_input(
        owner = ctx.label,
        libraries = depset([file for linker_input in inputs for file in linker_input.libraries]),
        user_link_flags = [flag for linker_input in inputs for flag in linker_input.user_link_flags],
        additional_inputs = depset([file for linker_input in inputs for file in linker_input.additional_inputs]),
    )
    return [
        CcInfo(compilation_context = library[CcInfo].compilation_context, linking_context = cc_common.create_linking_context(linker_inputs = depset([owned]))),
        DefaultInfo(runfiles = library[DefaultInfo].default_runfiles),
        VendorLibraryInfo(hip_version = ()),
    ] + ([vendor_offload_info(replaced = [ctx.label.same_package_label(other) for other in ctx.attr.replaces])] if ctx.attr.replaces else [])

given_library = rule(
    implementation = _given_library_impl,
    doc = "One of the `libraries` of the resolved toolkit.",
    attrs = {
        "library": attr.string(doc = "Its name.", mandatory = True),
        "replaces": attr.string_list(doc = "As in `vendor_library`."),
        "toolkit": attr.label(doc = "The target that resolves the toolchain.", providers = [platform_common.ToolchainInfo], mandatory = True),
    },
    provides = [CcInfo],
)
