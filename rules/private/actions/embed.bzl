"""Packs the images of one source."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load(":linkwrapper.bzl", "add_images", "linkwrapper_args", "run_linkwrapper")

def embed(ctx, linker, images, output, definition = None, rdc = False, notes = [], after = []):
    """Packs images into a fatbin or a bundle.

    Args:
      ctx: the context of a rule with JOB_ATTRS.
      linker: the runtime's `DeviceLinkerInfo`.
      images: a dict from an architecture's name to its image.
      output: the file to make.
      definition: the arguments that say which symbol an object defines. Without them, `output` is the bare container.
      rdc: whether the images are relocatable.
      notes: for a fatbin, the result of `fatbin_notes`.
      after: files that must be made first.

    Returns:
      `output`.
    """
    args = linkwrapper_args(ctx)
    args.add_all(definition + ["-o", output] if definition else ["--raw-out", output])
    args.add_all(["--rdc"] if rdc else [])
    args.add_all(["--only-ptx"] if rdc and ctx.attr._drop_relocatable_cubins[BuildSettingInfo].value else [])
    args.add_all(notes)
    run_linkwrapper(
        ctx,
        "embed",
        args,
        inputs = add_images(ctx, args, linker, images) + after,
        outputs = [output],
        mnemonic = "OffloadEmbed",
        progress_message = "Packing %{output}",
    )
    return output
