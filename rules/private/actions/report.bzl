"""Reads what each kernel of a finished file takes of each GPU."""

load("//rules/private:names.bzl", "user_label")
load(":linkwrapper.bzl", "run_linkwrapper")

def _add_file(ctx, args, manifest_name, file, link):
    manifest = ctx.actions.declare_file(manifest_name)
    ctx.actions.write(manifest, json.encode(link.manifest))
    args.add("--manifest", manifest)
    args.add(file)
    return [file, manifest] + link.inputs

def report(ctx, label, file, link):
    """Writes the report on each kernel.

    Args:
      ctx: the context of a rule or an aspect with the `_linkwrapper` of LINKWRAPPER_ATTRS.
      label: the `Label` of the file's target.
      file: a program or a shared library.
      link: the result of `describe_link`.

    Returns:
      The table, the JSON and the web page.
    """
    outputs = [ctx.actions.declare_file("{}.kernels.{}".format(label.name, extension)) for extension in ["txt", "json", "html"]]
    args = ctx.actions.args()
    args.add_all(["--label", user_label(label), "--table-out", outputs[0], "--json-out", outputs[1], "--html", outputs[2]])
    run_linkwrapper(
        ctx,
        "inspect",
        args,
        inputs = _add_file(ctx, args, "_offload/{}.report.json".format(label.name), file, link),
        outputs = outputs,
        mnemonic = "OffloadReport",
        progress_message = "Reporting on the kernels of " + user_label(label).replace("%", "%%"),
    )
    return outputs

def hold_budget(ctx, files, options):
    """Judges kernels against a budget.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS.
      files: pairs of a program or a shared library, and its result of `describe_link`.
      options: of `linkwrapper budget`.

    Returns:
      The verdict.
    """
    verdict = ctx.actions.declare_file("_offload/{}.budget.txt".format(ctx.label.name))
    args = ctx.actions.args()
    args.add_all(["--label", user_label(ctx.label), "--report", verdict] + options)
    inputs = []
    for index, (file, link) in enumerate(files):
        inputs += _add_file(ctx, args, "_offload/{}.budget{}.json".format(ctx.label.name, index), file, link)
    run_linkwrapper(ctx, "budget", args, inputs = inputs, outputs = [verdict], mnemonic = "OffloadBudget", progress_message = "Judging the kernels of %{label}")
    return verdict
