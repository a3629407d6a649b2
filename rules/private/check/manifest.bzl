"""Tells `linkwrapper check` which library and source each file of a link is from."""

load("//rules/private:names.bzl", "user_label")

def is_prebuilt(library):
    """Tells whether a `LibraryToLink` comes from something other than a compile of Bazel's."""
    return not library.objects and not library.pic_objects

def _is_shared(file):
    return file.extension == "so" or ".so." in file.basename

def _paths(files, inputs):
    inputs.extend(files)
    return [file.path for file in files]

def _offload_library(library, direct, inputs):
    entry = {"archs": [arch.name for arch in library.archs], "label": library.name}
    if library.prebuilt:
        return entry | {"archives": _paths(library.host_inputs, inputs), "direct": direct and not library.only_referenced}
    return entry | {
        "device_archives": _paths([archive for archive in library.archives if archive][-1:], inputs),
        "direct": direct,
        "sources": [{"name": source.file.short_path, "objects": _paths(source.objects, inputs)} for source in library.sources],
    }

def describe_link(contents, runfiles):
    """Lists all that a file's device code may have come from.

    Args:
      contents: the `ContentsInfo` of the file's target.
      runfiles: its files at run time, which hold the shared libraries that Bazel links it against.

    Returns:
      A struct of the `manifest`, for JSON, and the `inputs` that it names.
    """
    wanted = {}
    for label, archs in contents.reached.to_list():
        wanted.setdefault(label, {}).update({name: None for name in archs})
    direct = {label: None for label in contents.direct}
    linked = {file: None for file in contents.linked_files.to_list()}

    inputs, offload = [], contents.libraries.to_list()
    entries = [_offload_library(library, library.label in direct, inputs) for library in offload]
    imported = {library.label: None for library in offload if library.prebuilt}
    for linker_input in contents.linker_inputs.to_list():
        prebuilt = [library for library in linker_input.libraries if is_prebuilt(library)]
        if not prebuilt or linker_input.owner in imported:
            continue
        archs = list(wanted.get(linker_input.owner, contents.archs))
        archives = [file for library in prebuilt for file in [library.pic_static_library or library.static_library] if file]
        shared = [library.dynamic_library for library in prebuilt if archs and library.dynamic_library and library.resolved_symlink_dynamic_library not in linked]
        entries.append({
            "archives": _paths(archives, inputs),
            "archs": archs,
            "direct": linker_input.owner in direct,
            "excused": not archs,
            "label": user_label(linker_input.owner),
            "shared": _paths(shared, inputs),
        })

    # A vendor's library, and what it loads, is wanted for no architecture.
    shared = [file for file in runfiles + list(linked) if _is_shared(file) and wanted.get(file.owner) != {}]
    return struct(manifest = {"archs": contents.archs, "libraries": entries, "shared": _paths(shared, inputs)}, inputs = inputs)
