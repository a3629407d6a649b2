"""Learns what a program or a library loads at run time, whichever rules link it."""

load("@bazel_skylib//lib:structs.bzl", "structs")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:aspect.bzl", "offload_aspect", "static_deps")
load("//rules/private/check:contents.bzl", "ContentsInfo", "contents_aspect")
load("//rules/private/prebuilt:loader.bzl", "LoaderWriterInfo")

InstallableInfo = provider(
    doc = "What `offload_install` must know of a target, and its own providers do not say.",
    fields = {
        "data": "A depset of the files that a `data` attribute in or below it names.",
        "headers": "The `CompilationContext` of a library, or None.",
        "in_data": "A depset of the programs and shared libraries among the targets that those attributes name.",
        "label": "The label of the target that owns its linker input.",
        "prebuilt": "A depset of the prebuilt libraries below it. `_prebuilt` gives the fields.",
        "shared_library": "The file, if it is a shared library. Otherwise None.",
    },
)

_EDGES = ["actual", "data", "deps", "dynamic_deps", "implementation_deps", "runtime", "shared_library", "srcs", "_runtime", "_threads"]
_FORWARDERS = ["exported_shared_library", "offload_variant", "python_extension"]

def _prebuilt(target, ctx):
    """Describes a toolkit's library or a `library_import`. Returns a list of one struct, or none."""
    kind, attrs, files = ctx.rule.kind, ctx.rule.attr, ctx.rule.files
    if kind == "given_library":
        inputs = target[CcInfo].linking_context.linker_inputs.to_list()
        libraries = [library for linker_input in inputs for library in linker_input.libraries]
        shared = [library.dynamic_library for library in libraries if library.dynamic_library]
        companions = [file for linker_input in inputs for file in linker_input.additional_inputs if is_shared_library(file)]
        archives = [file for library in libraries for file in [library.pic_static_library, library.static_library] if file]
        data, headers, opened = [], target[CcInfo].compilation_context.headers.to_list(), False
    elif kind in ["library_import", "vendor_library"]:
        shared, companions = files.shared_libraries, [file for file in files.companions if file not in files.shared_libraries]
        archives, data, headers = getattr(files, "static_libraries", []), getattr(files, "data", []), files.hdrs
        opened = bool(attrs.when_absent) and LoaderWriterInfo in attrs._writer
    else:
        return []
    return [struct(
        archives = tuple(archives),
        companions = tuple(companions),
        data = tuple(data),
        headers = depset(headers),
        label = target.label,
        opened = opened,
        shared = tuple(shared),
        vendor = kind != "library_import",
    )]

def is_shared_library(file):
    """Tells by its name whether a file is one."""
    return "so" in file.basename.split(".")[1:]

def is_linked_file(target):
    """Tells whether a target under this aspect is a program or a shared library that the build links."""
    return type(target) == "Target" and ContentsInfo in target and bool(target[ContentsInfo].file)

def _below(attrs, names):
    values = [getattr(attrs, name, None) for name in names]
    deps = [dep for value in values for dep in (value if type(value) == "list" else [value]) if type(dep) == "Target"]
    return [dep[InstallableInfo] for dep in deps if InstallableInfo in dep]

def _installable_aspect_impl(target, ctx):
    kind, attrs = ctx.rule.kind, ctx.rule.attr
    actual = _below(attrs, ["actual"]) if kind in _FORWARDERS else []
    if actual:
        # The forwarder may have given the file its proper name.
        renamed = {"shared_library": target[DefaultInfo].files.to_list()[0]} if kind == "exported_shared_library" else {}
        return [InstallableInfo(**(structs.to_dict(actual[0]) | renamed))]

    below, own = _below(attrs, _EDGES), _prebuilt(target, ctx)
    is_shared = kind == "cc_shared_library" or kind == "cc_binary" and attrs.linkshared
    if is_shared:
        headers = cc_common.merge_compilation_contexts(compilation_contexts = [dep[CcInfo].compilation_context for dep in static_deps(attrs) if CcInfo in dep])
    else:
        headers = target[CcInfo].compilation_context if CcInfo in target and kind not in ["cc_binary", "cc_test"] else None
    return [InstallableInfo(
        data = depset(getattr(ctx.rule.files, "data", []), transitive = [info.data for info in below]),
        headers = headers,
        in_data = depset([dep for dep in getattr(attrs, "data", []) if is_linked_file(dep)], transitive = [info.in_data for info in below]),
        label = target.label,
        prebuilt = depset(own, transitive = [info.prebuilt for info in below]),
        shared_library = target[DefaultInfo].files.to_list()[0] if is_shared else None,
    )]

installable_aspect = aspect(
    implementation = _installable_aspect_impl,
    doc = "Gives `InstallableInfo`.",
    attr_aspects = _EDGES,
    requires = [offload_aspect, contents_aspect],
)
