"""Makes an installed tree, and archives of it."""

load(":linkwrapper.bzl", "linkwrapper_args", "run_linkwrapper")

# A tree may hold gigabytes of a vendor's, and copying them is faster than a cache.
_NOT_CACHED = {"no-cache": ""}

def make_tree(ctx, manifest, inputs):
    """Registers the action.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS.
      manifest: what to install, for JSON.
      inputs: the files that it names.

    Returns:
      The folder, which has the rule's name.
    """
    written, tree = ctx.actions.declare_file("_offload/{}.tree.json".format(ctx.label.name)), ctx.actions.declare_directory(ctx.label.name)
    ctx.actions.write(written, json.encode(manifest))
    args = linkwrapper_args(ctx)
    args.add_all(["--manifest", written, "-o", tree], expand_directories = False)
    run_linkwrapper(ctx, "tree", args, inputs = [written] + inputs, outputs = [tree], execution_requirements = _NOT_CACHED, mnemonic = "OffloadTree", progress_message = "Laying out %{output}")
    return tree

def make_tar(ctx, tree, output):
    """Registers the action.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS.
      tree: the result of `make_tree`.
      output: the archive, which is compressed if its name ends in `.gz`.
    """
    args = linkwrapper_args(ctx)
    args.add_all(["--tree", tree, "-o", output] + (["--gzip"] if output.extension == "gz" else []), expand_directories = False)
    run_linkwrapper(ctx, "tar", args, inputs = [tree], outputs = [output], execution_requirements = _NOT_CACHED, mnemonic = "OffloadTar", progress_message = "Archiving %{output}")
