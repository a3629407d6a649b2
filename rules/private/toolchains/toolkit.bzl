"""What the rules that describe a toolkit share."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:names.bzl", "user_label")
load("//rules/private/toolkits/catalogue:catalogue.bzl", "LIBRARIES")

VERSION_ATTR = attr.string(doc = "The toolkit's version, as numbers with dots between them.", mandatory = True)

LIBRARIES_ATTR = attr.string_keyed_label_dict(
    doc = "From a name in `@rules_offload//rules/libs` to the C++ library that it is to stand for. All are fetched with the toolchain.",
    providers = [CcInfo],
)

def checked_libraries(ctx, toolkit):
    """Reads the `libraries` of a toolkit's rule.

    Args:
      ctx: the rule context.
      toolkit: `cuda` or `rocm`.

    Returns:
      A dict from a name to a target.
    """
    known = [name for name, library in LIBRARIES.items() if library["toolkit"] == toolkit]
    for name in ctx.attr.libraries:
        if name.removesuffix("_static").removesuffix("_shared") not in known:
            fail("libraries of {}: {} is not among {}.".format(user_label(ctx.label), name, ", ".join(known)))
    return ctx.attr.libraries

def lay_out(ctx, files):
    """Gives files the places that they have in an installation, since compilers find their parts by relative paths.

    Args:
      ctx: the rule context.
      files: a dict from a path in an installation to a `File`. Unless all lie so already, each gets a link.

    Returns:
      A struct of the installation's `root`, and of the same dict with the `files` that lie there.
    """
    roots = {file.path.removesuffix("/" + place) if file.path.endswith("/" + place) else None: None for place, file in files.items()}.keys()
    if len(roots) == 1 and roots[0]:
        return struct(root = roots[0], files = files)
    links = {place: ctx.actions.declare_file("{}.files/{}".format(ctx.label.name, place)) for place in files}
    for place, link in links.items():
        ctx.actions.symlink(output = link, target_file = files[place])
    place, link = links.items()[0]
    return struct(root = link.path.removesuffix("/" + place), files = links)

def files_below(layout, folder):
    """Returns a depset of the files in a folder of the result of `lay_out`."""
    return depset([file for place, file in layout.files.items() if place.startswith(folder)])

def toolkit_info(ctx, parts, **fields):
    """Makes the provider of a toolkit's rule.

    Args:
      ctx: the rule context.
      parts: how many numbers its version must have.
      **fields: those of its kind.

    Returns:
      A list of providers.
    """
    numbers = ctx.attr.version.split(".")
    if len(numbers) < parts or not all([number.isdigit() for number in numbers]):
        fail("version of {}: give {}, and not \"{}\".".format(user_label(ctx.label), "a number such as 21" if parts == 1 else "numbers such as 12.9", ctx.attr.version))
    return [platform_common.ToolchainInfo(label = ctx.label, version = tuple([int(number) for number in numbers]), **fields)]
