"""Links prebuilt libraries, and puts the files that they load where they look for them."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:names.bzl", "identifier", "user_label")
load(":data.bzl", "data_beside")
load(":loader.bzl", "LoaderWriterInfo", "loader")

_LinkedInfo = provider(
    doc = "A prebuilt library as another one needs it, whatever the flag `lazy_libraries` says.",
    fields = {
        "files": "A depset of its shared libraries and those below, the lowest first.",
        "linking_context": "A `LinkingContext` in which it and its libraries are linked.",
    },
)

PREBUILT_ATTRS = {
    "always_lazy": attr.bool(doc = "Opens the library at its first call, even without the flag `lazy_libraries`."),
    "companions": attr.label_list(doc = "Shared libraries that those load in turn, and that a program does not link. They keep their places relative to one another.", allow_files = True),
    "data": attr.label_list(doc = "Files that the libraries open at run time. They keep their places relative to the folder of the first shared library.", allow_files = True),
    "linkopts": attr.string_list(doc = "Options for the link of each program that holds this library."),
    "shared_libraries": attr.label_list(doc = "The shared libraries to link. The file that has the name of each one's SONAME must be here or in `companions`.", allow_files = True),
    "stub": attr.label(doc = "A library to link against, whose real form the machine provides.", allow_files = True),
    "when_absent": attr.string_dict(
        doc = "For the flag `lazy_libraries`: from a pattern of function names, with `*` and `?`, to what those return without the library: an integer, `text` or `text_in_second`.",
    ),
    "_writer": attr.label(default = lambda always_lazy: Label(":writer" if always_lazy else ":writer_if_lazy")),
}

def _place(ctx, file):
    """Returns a file's place below Bazel's folder of shared libraries.

    A library looks for its companions relative to the path by which it was loaded, and that path is Bazel's link to it.
    """
    return paths.join(identifier(user_label(ctx.label).lstrip("@/")), file.short_path.replace("../", "external/"))

def _context(ctx, libraries, flags, inputs, deps):
    own = cc_common.create_linker_input(owner = ctx.label, libraries = depset(libraries), user_link_flags = flags, additional_inputs = depset(inputs))
    return cc_common.create_linking_context(linker_inputs = depset([own], transitive = [dep.linker_inputs for dep in deps], order = "topological"))

def link_prebuilt(ctx, cc, linkopts, archives = []):
    """Describes how a program links a prebuilt library.

    Args:
      ctx: the context of a rule with PREBUILT_ATTRS and `deps`.
      cc: the arguments that name the C++ toolchain to `cc_common`.
      linkopts: the expanded `linkopts`.
      archives: static libraries. With shared ones too, each is another form of one, and Bazel chooses by the link's mode.

    Returns:
      A struct of the `linking_context`, the `runfiles` of its own, and the `provider` for prebuilt libraries above it.
    """
    shared = ctx.files.shared_libraries
    companions = [file for file in ctx.files.companions if file not in shared]

    def library(**files):
        return cc_common.create_library_to_link(actions = ctx.actions, **(cc | files))

    def placed(file, **others):
        return library(dynamic_library = file, dynamic_library_symlink_path = _place(ctx, file), **others)

    if shared and archives:
        libraries = [placed(file, pic_static_library = archive) for file, archive in zip(shared, archives)]
    else:
        libraries = [placed(file) for file in shared] + [library(pic_static_library = file) for file in archives]
    loaded = [placed(file).dynamic_library for file in companions]
    links = dict(zip([_place(ctx, file) for file in shared + companions], [library.dynamic_library for library in libraries[:len(shared)]] + loaded))
    data = data_beside(ctx, {_place(ctx, file): file for file in ctx.files.data}, links)

    # A companion may be a newer libstdc++ than the one that the linker sees.
    flags = linkopts + (["-Wl,--allow-shlib-undefined"] if companions else [])
    below = [dep[_LinkedInfo].files for dep in ctx.attr.deps if _LinkedInfo in dep]
    linked = _LinkedInfo(
        files = depset([] if archives else shared, transitive = below, order = "postorder"),
        linking_context = _context(
            ctx,
            libraries + [library(interface_library = file) for file in ctx.files.stub],
            flags,
            loaded + data.link_inputs,
            [dep[_LinkedInfo].linking_context if _LinkedInfo in dep else dep[CcInfo].linking_context for dep in ctx.attr.deps],
        ),
    )
    if ctx.attr.always_lazy and not ctx.attr.when_absent:
        fail("{} has always_lazy, so it needs when_absent.".format(user_label(ctx.label)))
    if not ctx.attr.when_absent or LoaderWriterInfo not in ctx.attr._writer:
        return struct(linking_context = linked.linking_context, provider = linked, runfiles = ctx.runfiles(loaded).merge(data.runfiles))

    lazy = loader(ctx, cc, ctx.attr._writer[LoaderWriterInfo], shared + ctx.files.stub, depset(transitive = below, order = "postorder"))

    # Bazel gives a program a run path to the folder of each library that it links. A linker script that asks for nothing earns that too.
    for index, folder in enumerate({paths.dirname(_place(ctx, file)): None for file in shared}):
        script = ctx.actions.declare_file("_offload/{}/run_path_{}.ifso".format(ctx.label.name, index))
        ctx.actions.write(script, "EXTERN(dlopen)\n")
        lazy.append(library(interface_library = script, interface_library_symlink_path = paths.join(folder, script.basename)))
    loaded += [library.dynamic_library for library in libraries]
    linking_context = _context(ctx, lazy, linkopts + ["-ldl"], loaded + data.link_inputs, [dep[CcInfo].linking_context for dep in ctx.attr.deps])
    if ctx.attr.always_lazy and not shared:
        linked = _LinkedInfo(files = linked.files, linking_context = linking_context)  # what is above a stub has no need of it to start
    return struct(linking_context = linking_context, provider = linked, runfiles = ctx.runfiles(loaded).merge(data.runfiles))
