"""The device link of one program or shared library."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("@rules_cc//cc/common:cc_shared_library_info.bzl", "CcSharedLibraryInfo")
load("//rules/private:aspect.bzl", "deps_attr")
load("//rules/private:cc.bzl", "configure_cc", "without_owners")
load("//rules/private:device_links.bzl", "check_one_runtime", "device_linking_context", "link_always", "unlinked_libraries")
load("//rules/private:hip_checks.bzl", "check_managed_variables")
load("//rules/private:languages.bzl", "ARCH_ATTRS")
load("//rules/private:providers.bzl", "OffloadInfo", "merge_offload_infos")
load("//rules/private/actions:linkwrapper.bzl", "LINKWRAPPER_ATTRS", "rule_name")

def _in_shared_libraries(dynamic_deps):
    """Returns the labels of the libraries that shared libraries hold, and so have linked."""
    labels = {}
    for dep in dynamic_deps:
        info = dep[CcSharedLibraryInfo]
        for shared in [info] + info.dynamic_deps.to_list():
            labels.update({label: None for label in shared.link_once_static_libs + shared.exports})
    return labels

def _device_link_impl(ctx):
    below = merge_offload_infos(ctx.attr.deps)
    elsewhere = _in_shared_libraries(ctx.attr.dynamic_deps)
    reached = below.libraries.to_list()
    own = [library for library in reached if str(library.label) not in elsewhere]
    unlinked = unlinked_libraries(ctx, own, below.device_links.to_list())

    cc_infos, files, images = [dep[CcInfo] for dep in ctx.attr.deps], [], []
    if unlinked:
        linked = device_linking_context(ctx, configure_cc(ctx), ctx.label.name, unlinked, own)
        cc_infos.insert(0, CcInfo(linking_context = linked.linking_context))
        files, images = linked.objects, linked.images
    whole = [dep.label for dep in ctx.attr.whole_deps]
    kept = [file for library in own if library.label in whole and library.only_referenced and not library.rdc for file in library.host_inputs]
    if kept:
        cc_infos.insert(0, CcInfo(linking_context = link_always(ctx, configure_cc(ctx), ctx.label.name + ".whole", kept)))
    merged = cc_common.merge_cc_infos(direct_cc_infos = cc_infos)

    # Only a library from another configuration can bring a second one.
    if any([file.root != ctx.bin_dir for library in own for file in library.host_inputs[:1]]):
        check_one_runtime(ctx, merged.linking_context)
    link = struct(name = rule_name(ctx), libraries = tuple(unlinked + [library for library in own if not library.rdc]))
    return [
        CcInfo(compilation_context = merged.compilation_context, linking_context = without_owners(merged.linking_context, below.replaced)) if below.replaced else merged,
        DefaultInfo(files = depset(files), runfiles = ctx.runfiles().merge_all([dep[DefaultInfo].default_runfiles for dep in ctx.attr.deps])),
        OffloadInfo(
            definitions = depset(),
            device_links = depset([link], transitive = [below.device_links]),
            libraries = depset([library for library in reached if str(library.label) in elsewhere]),
            neutral_libraries = below.neutral_libraries,
            replaced = below.replaced,
        ),
        OutputGroupInfo(device_images = depset(images), _validation = depset(check_managed_variables(ctx, reached))),
    ]

device_link = rule(
    implementation = _device_link_impl,
    doc = "Links all relocatable device code below `deps`, and gives it and `deps` as one C++ library: for a plain " +
          "`cc_binary`, another module's rule or cgo. The output group `device_images` holds the linked images.",
    attrs = LINKWRAPPER_ATTRS | ARCH_ATTRS | {
        "deps": deps_attr("The program's libraries, plain C++ ones too."),
        "dynamic_deps": attr.label_list(doc = "The program's `dynamic_deps`, whose device code is left out.", providers = [CcSharedLibraryInfo]),
        "only_archs": attr.string_list(doc = "The configured architectures that the program is meant for, if not all. As in `offload_library`."),
        "whole_deps": attr.label_list(doc = "Offload libraries in or below `deps` that are linked whole though nothing refers to them, as a shared library's should be."),
    },
    fragments = ["cpp"],
    provides = [CcInfo, OffloadInfo],
    toolchains = use_cc_toolchain(),
)
