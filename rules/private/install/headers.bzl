"""Tells `linkwrapper tree` where a library's headers go."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load(":loaded.bzl", "copy")

_VIRTUAL = "/_virtual_includes/"

def _place(path):
    """Gives a header, or an include folder, its path from the top of its repository, below include."""
    if _VIRTUAL in path:
        return paths.normalize("include/" + path.rpartition(_VIRTUAL)[2].partition("/")[2])
    parts = path.split("/")
    parts = parts[3:] if parts[0] == "bazel-out" else parts
    parts = parts[2:] if parts[:1] in [["external"], [".."]] else parts
    return paths.normalize("/".join(["include"] + parts))

def describe_headers(info, inputs):
    """Lists the headers that a library gives to the targets that depend on it, less those of toolkits.

    Args:
      info: the library's `InstallableInfo`.
      inputs: a list, to which the files are added.

    Returns:
      A dict with those fields of the manifest.
    """
    context = info.headers
    left_out = depset(transitive = [library.headers for library in info.prebuilt.to_list() if library.vendor])
    left_out = {file: None for file in left_out.to_list()}
    headers = [file for file in context.headers.to_list() if file not in left_out]
    folders = depset(transitive = [context.includes, context.system_includes, context.external_includes]).to_list()
    folders = [folder for folder in folders if any([file.path.startswith(folder + "/") or file.path == folder for file in headers])]
    return {
        "defines": context.defines.to_list(),
        "headers": [copy(file, _place(file.path), inputs) for file in headers],
        "includes": {place: None for place in ["include"] + [_place(folder) for folder in folders]}.keys(),
    }
