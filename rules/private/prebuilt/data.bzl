"""Puts a prebuilt library's data files where it looks for them: relative to the path by which it was loaded.

That path is a link in Bazel's folder of shared libraries, where `cc_common` puts nothing but shared libraries. So the
files are gathered in the rule's own folder, and a relative link beside the library's link leads there.
"""

load("@bazel_skylib//lib:paths.bzl", "paths")

def _folders_above(path):
    parts = path.split("/")
    return ["/".join(parts[:count]) for count in range(1, len(parts))]

def _way(start, end):
    """Spells a path from a folder to a file. Both are relative to one root."""
    return "../" * len(start.split("/")) + end

def data_beside(ctx, data, libraries):
    """Registers the actions.

    Args:
      ctx: the rule context.
      data: a dict from a data file's place to the file. Places are relative paths below one folder.
      libraries: a dict from a shared library's place to Bazel's link to it.

    Returns:
      A struct of the `runfiles` and the `link_inputs`, through which a program's build makes the links.
    """
    if not libraries:
        return struct(link_inputs = [], runfiles = ctx.runfiles())
    first_place, first_link = libraries.items()[0]
    solib = first_link.short_path.removesuffix(first_place)
    taken = {folder: None for place in libraries for folder in _folders_above(place)}
    own = "_offload/{}/data/".format(ctx.label.name)
    own_from_root = paths.join(ctx.label.workspace_root, ctx.label.package, own)

    gathered, tops, link_inputs = {}, {}, []
    for place, file in data.items():
        if place in libraries:
            continue
        if file.is_source and not file.extension:
            # Bazel does not say whether a source is a folder, and only a link by path can lead to either.
            link_inputs.append(ctx.actions.declare_symlink(own + place))
            ctx.actions.symlink(output = link_inputs[-1], target_path = _way(link_inputs[-1].dirname, file.path))
            copy = file
        else:
            copy = (ctx.actions.declare_directory if file.is_directory else ctx.actions.declare_file)(own + place)
            ctx.actions.symlink(output = copy, target_file = file)

        # The runfiles hold it at the same path as bazel-bin does, so that one link serves in both.
        gathered[own_from_root + place] = copy
        tops[[path for path in _folders_above(place) + [place] if path not in taken][0]] = None

    links = []
    for top in tops:
        links.append(ctx.actions.declare_symlink(_way(paths.dirname(first_place), top), sibling = first_link))
        ctx.actions.symlink(output = links[-1], target_path = _way(paths.dirname(solib + top), own_from_root + top))
    return struct(link_inputs = link_inputs, runfiles = ctx.runfiles(links, symlinks = gathered))
