"""Tells `linkwrapper tree` what a target may load, and which of its runfiles are data."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load(":aspect.bzl", "InstallableInfo", "is_shared_library")

def copy(file, to, inputs):
    """Returns the manifest's entry for a file and its path in the tree, and adds the file to `inputs`."""
    inputs.append(file)
    return {"from": file.path, "to": to}

def _is_link_of_bazel(file):
    return file.short_path.startswith("_solib_") or "/_solib_" in file.short_path

def _runfiles_path(ctx, short_path):
    return paths.normalize(paths.join(ctx.workspace_name, short_path))

def _beside(ctx, anchor, file):
    """Returns the place in the tree that a file has relative to a library in lib, or None if that is outside the tree."""
    start, end = _runfiles_path(ctx, anchor.short_path).split("/")[:-1], _runfiles_path(ctx, file.short_path).split("/")
    if end[:len(start)] == start:
        return "/".join(["lib"] + end[len(start):])
    return "/".join(end[len(start) - 1:]) if len(start) > 1 and end[:len(start) - 1] == start[:-1] else None

def _prebuilt(ctx, library, inputs):
    if not library.shared:
        return []
    inputs.extend(library.shared)
    data = [(file, _beside(ctx, library.shared[0], file)) for file in library.data]
    return [{
        "companions": [copy(file, _beside(ctx, library.shared[0], file) or "lib/" + file.basename, inputs) for file in library.companions],
        "data": [copy(file, place, inputs) for file, place in data if place],
        "opened": library.opened,
        "shared": [file.path for file in library.shared],
        "vendor": library.vendor,
    }]

def describe_loaded(ctx, target, linked, inputs):
    """Lists the shared libraries that a target might need. Only its files can say which it does.

    Args:
      ctx: the rule context.
      target: a target, which may have `InstallableInfo`.
      linked: shared libraries that may be missing from its runfiles.
      inputs: a list, to which the files are added.

    Returns:
      A dict with those fields of the manifest.
    """
    if InstallableInfo not in target:
        return {}
    prebuilt = target[InstallableInfo].prebuilt.to_list()
    described = {library.label: None for library in prebuilt}
    links = [file for file in target[DefaultInfo].default_runfiles.files.to_list() if _is_link_of_bazel(file) and file.owner not in described]
    loadable = linked + [file for file in links if is_shared_library(file)]
    inputs.extend(loadable)
    return {
        "loadable": [file.path for file in loadable],
        "prebuilt": [entry for library in prebuilt for entry in _prebuilt(ctx, library, inputs)],
    }

def describe_runfiles(ctx, target, program, inputs):
    """Lists a program's data, at the paths where the runfiles libraries look for it.

    Args:
      ctx: the rule context.
      target: the program.
      program: its path in the tree.
      inputs: a list, to which the files are added.

    Returns:
      A list of the manifest's entries.
    """
    default = target[DefaultInfo]
    if InstallableInfo not in target:
        return []
    info, runfiles = target[InstallableInfo], default.default_runfiles
    named = {file: None for file in info.data.to_list()}
    of_vendors = {file: None for library in info.prebuilt.to_list() if library.vendor for file in library.data}
    prebuilt = {library.label: None for library in info.prebuilt.to_list()}

    def is_data(file):
        if _is_link_of_bazel(file) or file in of_vendors:
            return False
        return file in named or not is_shared_library(file) and file != default.files_to_run.executable and file.owner != info.label

    places = {_runfiles_path(ctx, file.short_path): file for file in runfiles.files.to_list() if is_data(file)}
    places |= {_runfiles_path(ctx, link.path): link.target_file for link in runfiles.symlinks.to_list() if link.target_file.owner not in prebuilt}
    places |= {link.path: link.target_file for link in runfiles.root_symlinks.to_list()}
    if places and default.files_to_run.repo_mapping_manifest:
        places["_repo_mapping"] = default.files_to_run.repo_mapping_manifest
    return [copy(file, "{}.runfiles/{}".format(program, place), inputs) for place, file in places.items()]
