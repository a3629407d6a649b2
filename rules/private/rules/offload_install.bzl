"""A folder of programs and libraries that needs nothing of Bazel's."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@bazel_skylib//lib:shell.bzl", "shell")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:names.bzl", "user_label")
load("//rules/private/actions:install.bzl", "make_tar", "make_tree")
load("//rules/private/actions:linkwrapper.bzl", "LINKWRAPPER_ATTRS")
load("//rules/private/install:archives.bzl", "archive_places", "describe_link")
load("//rules/private/install:aspect.bzl", "InstallableInfo", "installable_aspect", "is_linked_file")
load("//rules/private/install:headers.bzl", "describe_headers")
load("//rules/private/install:loaded.bzl", "copy", "describe_loaded", "describe_runfiles")

InstalledInfo = provider(
    doc = "An installed tree, for `offload_check_test`.",
    fields = {
        "targets": "A list with a pair for each program and library: the target, and a struct of its linked `file` and the `folder` of its copy, or None.",
        "tree": "The folder.",
    },
)

_LAUNCHER = """\
#!/bin/sh
cd "$0.runfiles/"{workspace} 2>/dev/null && export BUILD_WORKING_DIRECTORY="${{BUILD_WORKING_DIRECTORY:-$OLDPWD}}"
exec {linkwrapper} install --label {label} --tree {tree} -- "$@"
"""

_CMAKE_NAME = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-"

def _cmake_name(ctx, label):
    name = paths.basename(label.name)
    if name.strip(_CMAKE_NAME):
        fail("{}: CMake cannot name a package or a target {}. Keep to letters, digits and _.+- in the name of {}.".format(user_label(ctx.label), repr(name), user_label(label)))
    return name

def _program(ctx, target, inputs):
    executable = target[DefaultInfo].files_to_run.executable
    if not executable or InstallableInfo in target and target[InstallableInfo].headers:
        fail("programs of {}: {} is not a program. Put it in libraries or files.".format(user_label(ctx.label), user_label(target.label)))
    place = "bin/" + executable.basename
    return {"files": [copy(executable, place, inputs)] + describe_runfiles(ctx, target, place, inputs)} | describe_loaded(ctx, target, [], inputs)

def _library(ctx, target, places, inputs):
    info = target[InstallableInfo]
    library = {"name": _cmake_name(ctx, target.label)} | describe_headers(info, inputs)
    if info.shared_library:
        inputs.append(info.shared_library)
        return {"library": library | {"shared": info.shared_library.path}} | describe_loaded(ctx, target, [], inputs)
    link = describe_link(ctx, target, places, inputs)
    return {"library": library | {"link": link.entries}} | describe_loaded(ctx, target, link.shared, inputs)

def _files(ctx, target, folder, inputs):
    if paths.is_absolute(folder) or ".." in folder.split("/"):
        fail("files of {}: {} is not a folder inside the tree, such as share/doc.".format(user_label(ctx.label), repr(folder)))
    package = paths.join(target.label.workspace_root.replace("external/", "../", 1), target.label.package, "")

    # A target's files keep their folders below its package. A file that is named itself has none.
    files = target[DefaultInfo].files.to_list()
    names = [file.short_path.removeprefix(package) if InstallableInfo in target and file.short_path.startswith(package) else file.basename for file in files]
    return {"files": [copy(file, paths.join(folder, name), inputs) for file, name in zip(files, names)]} | describe_loaded(ctx, target, [], inputs)

def _check_libraries(ctx):
    names = {}
    for target in ctx.attr.libraries:
        info = target[InstallableInfo] if InstallableInfo in target else None
        if not info or not info.headers or not info.shared_library and CcInfo not in target:
            fail("libraries of {}: {} is not a C++ library or a shared library. Put it in programs or files.".format(user_label(ctx.label), user_label(target.label)))
        first = names.setdefault(paths.basename(target.label.name), target.label)
        if first != target.label:
            fail("libraries of {}: {} and {} would have one name in the tree. Rename one.".format(user_label(ctx.label), user_label(first), user_label(target.label)))

def _launcher(ctx, tree):
    launcher = ctx.actions.declare_file(ctx.label.name + ".install")
    ctx.actions.write(launcher, is_executable = True, content = _LAUNCHER.format(
        label = shell.quote(user_label(ctx.label)),
        linkwrapper = shell.quote("./" + ctx.executable._linkwrapper.short_path),
        tree = shell.quote("./" + tree.short_path),
        workspace = shell.quote(ctx.workspace_name),
    ))
    return launcher

def _offload_install_impl(ctx):
    if not ctx.attr.programs and not ctx.attr.libraries:
        fail("{}: give programs, libraries or both.".format(user_label(ctx.label)))
    _check_libraries(ctx)
    inputs = []
    places = archive_places([target for target in ctx.attr.libraries if not target[InstallableInfo].shared_library])
    described = [(target, _program(ctx, target, inputs)) for target in ctx.attr.programs]
    described += [(target, _library(ctx, target, places, inputs)) for target in ctx.attr.libraries]
    described += [(target, _files(ctx, target, folder, inputs)) for target, folder in ctx.attr.files.items()]
    tree = make_tree(ctx, {
        "exclude": ctx.attr.exclude,
        "name": _cmake_name(ctx, ctx.label),
        "system_libraries": ctx.attr.system_libraries,
        "targets": [entry | {"label": user_label(target.label)} for target, entry in described],
        "vendor_libraries": ctx.attr.vendor_libraries,
    }, inputs)
    make_tar(ctx, tree, ctx.outputs.tar)
    make_tar(ctx, tree, ctx.outputs.tar_gz)

    shared = [(target, target[InstallableInfo].shared_library) for target in ctx.attr.libraries]
    installed = [(target, struct(file = target[DefaultInfo].files_to_run.executable, folder = "bin")) for target in ctx.attr.programs]
    plugins = depset([target for target in ctx.attr.files if is_linked_file(target)], transitive = [target[InstallableInfo].in_data for target, _ in described if InstallableInfo in target])
    installed += [(target, None) for target in plugins.to_list()]
    return [
        DefaultInfo(executable = _launcher(ctx, tree), files = depset([tree]), runfiles = ctx.runfiles([tree, ctx.executable._linkwrapper])),
        InstalledInfo(targets = installed + [(target, file and struct(file = file, folder = "lib")) for target, file in shared], tree = tree),
    ]

_ASPECTS = [installable_aspect]

offload_install = rule(
    implementation = _offload_install_impl,
    doc = "A folder that can be moved to any place: programs, libraries, the shared libraries that they load, headers and a CMake package. " +
          "`bazel run` copies it into the folder that is its argument, and `NAME.tar` and `NAME.tar.gz` are archives of it. See [install.md](install.md).",
    attrs = LINKWRAPPER_ATTRS | {
        "exclude": attr.string_list(doc = "Patterns, with `*` and `?`, for the file names of further shared libraries to leave to the machine."),
        "files": attr.label_keyed_string_dict(doc = "From other files to the folder of the tree that they go in.", allow_files = True, aspects = _ASPECTS),
        "libraries": attr.label_list(doc = "Static and shared libraries, for `lib`, with their headers and a CMake target each.", aspects = _ASPECTS),
        "programs": attr.label_list(doc = "Programs, for `bin`, with their `data`.", aspects = _ASPECTS, allow_files = True),
        "system_libraries": attr.bool(doc = "Whether to hold the copies of zlib, zstd, libnuma, libdrm and libelf that come with prebuilt libraries.", default = True),
        "vendor_libraries": attr.bool(doc = "Whether to hold the toolkits' shared libraries. Without them, `LD_LIBRARY_PATH` must lead to the machine's.", default = True),
        "_drop_relocatable_cubins": attr.label(default = "//rules:drop_relocatable_cubins"),
    },
    executable = True,
    outputs = {"tar": "%{name}.tar", "tar_gz": "%{name}.tar.gz"},
)
