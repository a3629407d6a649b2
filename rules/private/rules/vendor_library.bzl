"""A toolkit's prebuilt library."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "find_cc_toolchain", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:providers.bzl", "OffloadInfo", "VendorLibraryInfo")

def vendor_offload_info(neutral_libraries = [], replaced = []):
    """Returns the `OffloadInfo` of a library that has no device code of its own."""
    return OffloadInfo(definitions = depset(), device_links = depset(), libraries = depset(), neutral_libraries = depset(neutral_libraries), replaced = depset(replaced))

def _vendor_library_impl(ctx):
    if ctx.attr.missing:
        fail("{}. Install that part of the toolkit, or point @rules_offload//rules/libs:{} at a target of your own.".format(ctx.attr.missing, ctx.label.name))
    cc_toolchain = find_cc_toolchain(ctx)
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = cc_toolchain)

    def library(**files):
        return cc_common.create_library_to_link(actions = ctx.actions, cc_toolchain = cc_toolchain, feature_configuration = features, **files)

    shared, static = ctx.files.shared_libraries, ctx.files.static_libraries
    if shared and static:
        libraries = [library(dynamic_library = pair[0], pic_static_library = pair[1]) for pair in zip(shared, static)]
    else:
        libraries = [library(dynamic_library = file) for file in shared] + [library(pic_static_library = file) for file in static]
    libraries += [library(interface_library = file) for file in ctx.files.stub]

    # Bazel links to a shared library through a folder of this target's own. Companions must be in that
    # folder too, because the library looks for them beside the path by which it was loaded.
    companions = [library(dynamic_library = file).dynamic_library for file in ctx.files.companions]
    linker_input = cc_common.create_linker_input(
        owner = ctx.label,
        libraries = depset(libraries),
        # A companion may be a newer libstdc++ than the one that the linker sees.
        user_link_flags = ctx.attr.linkopts + (["-Wl,--allow-shlib-undefined"] if companions else []),
        additional_inputs = depset(companions),
    )
    own = CcInfo(
        compilation_context = cc_common.create_compilation_context(
            headers = depset(ctx.files.hdrs),
            system_includes = depset([ctx.label.workspace_root + "/include"] if ctx.files.hdrs else []),
            defines = depset(ctx.attr.defines),
        ),
        linking_context = cc_common.create_linking_context(linker_inputs = depset([linker_input])),
    )
    return [
        cc_common.merge_cc_infos(direct_cc_infos = [own], cc_infos = [dep[CcInfo] for dep in ctx.attr.deps]),
        DefaultInfo(runfiles = ctx.runfiles(companions).merge_all([dep[DefaultInfo].default_runfiles for dep in ctx.attr.deps])),
        VendorLibraryInfo(hip_version = tuple(ctx.attr.hip_version)),
    ] + ([vendor_offload_info(replaced = [ctx.label.relative(":" + name) for name in ctx.attr.replaces])] if ctx.attr.replaces else [])

vendor_library = rule(
    implementation = _vendor_library_impl,
    doc = "Headers and libraries at the top of a toolkit's repository. Given both forms, Bazel chooses by the link's mode.",
    attrs = {
        "companions": attr.label_list(doc = "Shared libraries that are loaded, but not linked.", allow_files = True),
        "defines": attr.string_list(doc = "As in `cc_library`."),
        "deps": attr.label_list(doc = "As in `cc_library`.", providers = [CcInfo]),
        "hdrs": attr.label_list(doc = "The headers, below `include`.", allow_files = True),
        "hip_version": attr.int_list(doc = "For HIP's runtime, its major and minor version, if they are known."),
        "linkopts": attr.string_list(doc = "As in `cc_library`."),
        "missing": attr.string(doc = "What the toolkit lacks. When set, using the target is an error."),
        "replaces": attr.string_list(doc = "The names of other forms of this library, which the offload rules above it leave out of their links."),
        "shared_libraries": attr.label_list(doc = "Shared libraries, each under its SONAME.", allow_files = True),
        "static_libraries": attr.label_list(doc = "Archives of position-independent code.", allow_files = True),
        "stub": attr.label(doc = "A library to link against, whose real form the machine provides.", allow_files = True),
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
