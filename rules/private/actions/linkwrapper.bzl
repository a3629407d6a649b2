"""Runs a verb of the link wrapper."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//rules/private:names.bzl", "user_label")

LINKWRAPPER_ATTRS = {
    "macro_name": attr.string(doc = "Set by macros: the name that errors give."),
    "_aarch64": attr.label(default = "@platforms//cpu:aarch64"),
    "_compress": attr.label(default = "//rules:compress", providers = [BuildSettingInfo]),
    "_linkwrapper": attr.label(default = "//rules/private:linkwrapper", cfg = "exec", executable = True),
}

def rule_name(ctx):
    """Spells the label of a rule with LINKWRAPPER_ATTRS as its author wrote it."""
    return user_label(ctx.label, ctx.attr.macro_name)

def host_cpu(ctx):
    """Returns the processor that the program runs on: `x86_64` or `aarch64`."""
    return "aarch64" if ctx.target_platform_has_constraint(ctx.attr._aarch64[platform_common.ConstraintValueInfo]) else "x86_64"

def linkwrapper_args(ctx):
    """Starts the arguments of a verb.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS.

    Returns:
      An `Args`.
    """
    args = ctx.actions.args()
    args.use_param_file("@%s")
    args.add("--label", rule_name(ctx))
    return args

def language_args(linker):
    """Returns what the verbs `archive`, `link` and `register` need to know of a `DeviceLinkerInfo`'s language."""
    return ["--openmp"] if linker.runtime == "openmp" else []

def add_images(ctx, args, linker, images):
    """Adds the arguments that say what to pack, and how.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS.
      args: the result of `linkwrapper_args`.
      linker: the runtime's `DeviceLinkerInfo`.
      images: a dict from an architecture's name to its image.

    Returns:
      The files that those arguments name.
    """
    args.add("--cpu", host_cpu(ctx))
    args.add("--compress", ctx.attr._compress[BuildSettingInfo].value)
    for name, image in images.items():
        args.add("--image", image, format = name + "=%s")
    if not linker.packer:
        return images.values()
    args.add("--fatbinary", linker.packer)
    return images.values() + [linker.packer]

def run_linkwrapper(ctx, verb, args, **kwargs):
    """Registers the action.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS.
      verb: the link wrapper's first argument.
      args: the result of `linkwrapper_args`.
      **kwargs: as in `actions.run`.
    """
    ctx.actions.run(executable = ctx.executable._linkwrapper, arguments = [verb, args], toolchain = None, **kwargs)
