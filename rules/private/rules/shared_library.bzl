"""The rules on either side of the `cc_shared_library` in an `offload_shared_library`.

That rule refuses a prebuilt shared library among its `deps`, and exports all the others, so that no two in a program
could list one vendor's library. It is therefore given one dependency, and its exports are added afterwards.
"""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("@rules_cc//cc/common:cc_shared_library_info.bzl", "CcSharedLibraryInfo")
load("//rules/private:providers.bzl", "VendorLibraryInfo")

_ExportsInfo = provider(doc = "What a program takes from the shared library, and not from an archive.", fields = {"labels": "A list of strings."})

def _is_loaded(dep):
    """Tells whether all that a target brings of its own is a prebuilt shared library."""
    own = [library for linker_input in dep[CcInfo].linking_context.linker_inputs.to_list() if linker_input.owner == dep.label for library in linker_input.libraries]
    return own and not [library for library in own if library.static_library or library.pic_static_library]

def _shared_library_roots_impl(ctx):
    return [
        ctx.attr.deps[0][CcInfo],
        DefaultInfo(runfiles = ctx.attr.deps[0][DefaultInfo].default_runfiles),
        _ExportsInfo(labels = [str(dep.label) for dep in ctx.attr.deps if VendorLibraryInfo not in dep and not _is_loaded(dep)]),
    ]

shared_library_roots = rule(
    implementation = _shared_library_roots_impl,
    doc = "A library with no code, through which `cc_shared_library` sees the libraries that it is to link whole.",
    attrs = {"deps": attr.label_list(doc = "The device link, which gives all the code, and then those libraries.", providers = [CcInfo])},
    provides = [CcInfo],
)

def _named_files(ctx):
    """Gives the file the user's name where a `select()` of `shared_lib_name` has left it with the helper's."""
    file = ctx.files.actual[0]
    if not file.basename.endswith(paths.basename(ctx.attr.actual.label.name) + ".so"):
        return depset([file])
    named = ctx.actions.declare_file("lib{}.so".format(paths.basename(ctx.label.name)), sibling = file)
    ctx.actions.symlink(output = named, target_file = file)
    return depset([named])

def _exported_shared_library_impl(ctx):
    actual, roots = ctx.attr.actual, ctx.attr.roots
    info = actual[CcSharedLibraryInfo]
    elsewhere = {label: None for shared in info.dynamic_deps.to_list() for label in shared.exports}
    return [
        CcSharedLibraryInfo(
            dynamic_deps = info.dynamic_deps,
            exports = {label: None for label in info.exports + roots[_ExportsInfo].labels if label not in elsewhere}.keys(),
            link_once_static_libs = info.link_once_static_libs,
            linker_input = info.linker_input,
        ),
        DefaultInfo(files = _named_files(ctx), runfiles = actual[DefaultInfo].default_runfiles.merge(roots[DefaultInfo].default_runfiles)),
        actual[OutputGroupInfo],
    ]

exported_shared_library = rule(
    implementation = _exported_shared_library_impl,
    doc = "A `cc_shared_library` that exports the libraries behind its `shared_library_roots`.",
    attrs = {
        "actual": attr.label(doc = "The `cc_shared_library`.", providers = [CcSharedLibraryInfo], mandatory = True),
        "roots": attr.label(doc = "Its one dependency.", providers = [_ExportsInfo], mandatory = True),
    },
    provides = [CcSharedLibraryInfo],
)
