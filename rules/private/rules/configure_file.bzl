"""Makes a file from a template."""

load("//rules/private/actions:linkwrapper.bzl", "LINKWRAPPER_ATTRS", "linkwrapper_args", "run_linkwrapper")

def _configure_file_impl(ctx):
    values = ctx.actions.declare_file("_offload/{}/values.json".format(ctx.label.name))
    ctx.actions.write(values, json.encode(ctx.attr.values))
    args = linkwrapper_args(ctx)
    args.add_all(["-o", ctx.outputs.out, "--template", ctx.file.template, "--values", values])
    run_linkwrapper(
        ctx,
        "configure",
        args,
        inputs = [ctx.file.template, values],
        outputs = [ctx.outputs.out],
        mnemonic = "OffloadConfigure",
        progress_message = "Configuring %{output}",
    )

configure_file = rule(
    implementation = _configure_file_impl,
    doc = "Fills in a template such as `config.h.in`, as CMake's command of this name does: `@VAR@`, `${VAR}`, `#cmakedefine` and `#cmakedefine01`. It also takes `#mesondefine`.",
    attrs = LINKWRAPPER_ATTRS | {
        "out": attr.output(doc = "The file to make.", mandatory = True),
        "template": attr.label(doc = "The template.", allow_single_file = True, mandatory = True),
        "values": attr.string_dict(doc = "The variables. One that is left out is empty, and so false. For `#mesondefine`, `true` and `false` are the booleans."),
    },
)
