"""Fills in a template."""

load(":linkwrapper.bzl", "linkwrapper_args", "run_linkwrapper")

def configure(ctx, template, values, stem, output, exact = False):
    """Registers the actions.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS.
      template: the template.
      values: a dict from a variable's name to its text.
      stem: a name that no other template of the rule has.
      output: the file to make.
      exact: whether it is an error if the values are not those of just the template's variables.
    """
    written = ctx.actions.declare_file("_offload/{}/{}.json".format(ctx.label.name, stem))
    ctx.actions.write(written, json.encode(values))
    args = linkwrapper_args(ctx)
    args.add_all(["-o", output, "--template", template, "--values", written] + (["--exact"] if exact else []))
    run_linkwrapper(ctx, "configure", args, inputs = [template, written], outputs = [output], mnemonic = "OffloadConfigure", progress_message = "Configuring %{output}")
