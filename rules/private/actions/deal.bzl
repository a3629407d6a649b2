"""Gives each source of a generated folder a file that Bazel knows in advance.

Bazel 7 and 8 let no Starlark rule add actions once a folder's contents are known. So the number of actions is fixed first.
"""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//rules/private:names.bzl", "identifier")
load("//rules/private/tables:suffixes.bzl", "CPP_EXTENSIONS", "CUDA_AND_HIP_EXTENSIONS", "HEADER_EXTENSIONS")
load(":linkwrapper.bzl", "linkwrapper_args", "rule_name", "run_linkwrapper")

_SOURCE_EXTENSIONS = CUDA_AND_HIP_EXTENSIONS + CPP_EXTENSIONS

def deal(ctx, folder):
    """Registers the action.

    Args:
      ctx: the context of a rule with JOB_ATTRS.
      folder: a tree artifact.

    Returns:
      A list of `srcs_per_folder` sources, each of which includes one of the folder's or is empty.
    """
    if ctx.attr.srcs_per_folder < 1:
        fail("srcs_per_folder of {} must be at least 1.".format(rule_name(ctx)))
    places = [ctx.actions.declare_file("_offload/{}/{}.{}.cc".format(ctx.label.name, identifier(folder.short_path), n)) for n in range(ctx.attr.srcs_per_folder)]
    args = linkwrapper_args(ctx)
    args.add("--folder", folder.path)

    # Only CUDA and HIP take C for C++.
    args.add_all(_SOURCE_EXTENSIONS + (["c"] if ctx.attr.language in ["cuda", "hip"] else []), before_each = "--source")
    args.add_all(HEADER_EXTENSIONS, before_each = "--header")
    args.add_all(places)
    run_linkwrapper(ctx, "deal", args, inputs = [folder], outputs = places, mnemonic = "OffloadDeal", progress_message = "Listing the sources in %{input}")
    return places

def included_by_path(files):
    """Returns a `CompilationContext` in which a source can include these files and folders by their paths."""
    return cc_common.create_compilation_context(headers = depset(files), quote_includes = depset(["."]))
