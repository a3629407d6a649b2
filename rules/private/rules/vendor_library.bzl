"""A toolkit's prebuilt library."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:cc.bzl", "configure_cc")
load("//rules/private:providers.bzl", "OffloadInfo", "VendorLibraryInfo")
load("//rules/private/prebuilt:prebuilt.bzl", "PREBUILT_ATTRS", "link_prebuilt")

def vendor_offload_info(neutral_libraries = [], replaced = []):
    """Returns the `OffloadInfo` of a library that has no device code of its own."""
    return OffloadInfo(definitions = depset(), device_links = depset(), libraries = depset(), neutral_libraries = depset(neutral_libraries), replaced = depset(replaced))

def _vendor_library_impl(ctx):
    if ctx.attr.missing:
        fail("{}, or point @rules_offload//rules/libs:{} at a library_import of your own.".format(ctx.attr.missing, ctx.label.name))
    prebuilt = link_prebuilt(ctx, configure_cc(ctx), ctx.attr.linkopts, ctx.files.static_libraries)
    own = cc_common.create_compilation_context(
        headers = depset(ctx.files.hdrs),
        system_includes = depset([ctx.label.workspace_root + "/include"] if ctx.files.hdrs else []),
        defines = depset(ctx.attr.defines),
    )
    headers = cc_common.merge_cc_infos(direct_cc_infos = [CcInfo(compilation_context = own)], cc_infos = [dep[CcInfo] for dep in ctx.attr.deps]).compilation_context
    return [
        CcInfo(compilation_context = headers, linking_context = prebuilt.linking_context),
        DefaultInfo(runfiles = prebuilt.runfiles.merge_all([dep[DefaultInfo].default_runfiles for dep in ctx.attr.deps])),
        prebuilt.provider,
        VendorLibraryInfo(hip_version = tuple(ctx.attr.hip_version)),
    ] + ([vendor_offload_info(replaced = [ctx.label.relative(":" + name) for name in ctx.attr.replaces])] if ctx.attr.replaces else [])

vendor_library = rule(
    implementation = _vendor_library_impl,
    doc = "Headers and libraries at the top of a toolkit's repository. Given both forms, Bazel chooses by the link's mode.",
    attrs = PREBUILT_ATTRS | {
        "defines": attr.string_list(doc = "As in `cc_library`."),
        "deps": attr.label_list(doc = "As in `cc_library`.", providers = [CcInfo]),
        "hdrs": attr.label_list(doc = "The headers, below `include`.", allow_files = True),
        "hip_version": attr.int_list(doc = "For HIP's runtime, its major and minor version, if they are known."),
        "missing": attr.string(doc = "What the toolkit lacks, and a first cure. When set, using the target is an error."),
        "replaces": attr.string_list(doc = "The names of other forms of this library, which the offload rules above it leave out of their links."),
        "static_libraries": attr.label_list(doc = "Archives of position-independent code.", allow_files = True),
    },
    fragments = ["cpp"],
    provides = [CcInfo],
    toolchains = use_cc_toolchain(),
)

def _neutral_library_impl(ctx):
    return [CcInfo(), vendor_offload_info(neutral_libraries = [ctx.attr.neutral_name]), VendorLibraryInfo(hip_version = ())]

neutral_library = rule(
    implementation = _neutral_library_impl,
    doc = "A header-only library that both vendors have. Each offload library above it takes its own toolkit's.",
    attrs = {"neutral_name": attr.string(doc = "The catalogue's `neutral_name`.", mandatory = True)},
    provides = [CcInfo, OffloadInfo],
)

neutral_libraries = rule(
    implementation = lambda ctx: [platform_common.ToolchainInfo(libraries = ctx.attr.libraries)],
    doc = "Those of a toolkit's libraries that have a neutral name, as a `cuda_toolkit` gives its own.",
    attrs = {"libraries": attr.string_keyed_label_dict(doc = "From a name in the catalogue to its target.", providers = [CcInfo])},
)

device_runtime = rule(
    implementation = lambda ctx: [platform_common.ToolchainInfo(device_runtime = ctx.files.srcs[0] if ctx.files.srcs else None)],
    doc = "What CUDA kernels call to launch kernels, as a `cuda_toolkit` gives its own. It holds host code too, so each processor has one.",
    attrs = {"srcs": attr.label_list(doc = "`libcudadevrt.a`, if the toolkit has it.", allow_files = True)},
)
