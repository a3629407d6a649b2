"""Checks the device code of a finished file."""

load("//rules/private:names.bzl", "user_label")
load(":linkwrapper.bzl", "run_linkwrapper")

def check(ctx, stem, label, file, link, allow, options):
    """Registers the action.

    Args:
      ctx: the context of a rule or an aspect with the `_linkwrapper` of LINKWRAPPER_ATTRS.
      stem: the start of the outputs' names.
      label: the `Label` that errors give.
      file: a program or a shared library.
      link: the result of `describe_link`.
      allow: patterns for the names and libraries that are excused.
      options: further options of `linkwrapper check`.

    Returns:
      The report.
    """
    manifest, report = ctx.actions.declare_file(stem + ".json"), ctx.actions.declare_file(stem + ".txt")
    ctx.actions.write(manifest, json.encode(link.manifest))
    args = ctx.actions.args()
    args.add_all(["--label", user_label(label), "--manifest", manifest, "--report", report] + options)
    args.add_all(allow, format_each = "--allow=%s")
    args.add(file)
    run_linkwrapper(
        ctx,
        "check",
        args,
        inputs = [file, manifest] + link.inputs,
        outputs = [report],
        mnemonic = "OffloadCheck",
        progress_message = "Checking the kernels of " + user_label(label).replace("%", "%%"),
    )
    return report
