"""Makes a file from a template."""

load("//rules/private/actions:configure.bzl", "configure")
load("//rules/private/actions:linkwrapper.bzl", "LINKWRAPPER_ATTRS")

def _configure_file_impl(ctx):
    configure(ctx, ctx.file.template, ctx.attr.values, "values", ctx.outputs.out)

configure_file = rule(
    implementation = _configure_file_impl,
    doc = "Fills in a template such as `config.h.in`, as CMake's command of this name does: `@VAR@`, `${VAR}`, `#cmakedefine` and `#cmakedefine01`. It also takes `#mesondefine`.",
    attrs = LINKWRAPPER_ATTRS | {
        "out": attr.output(doc = "The file to make.", mandatory = True),
        "template": attr.label(doc = "The template.", allow_single_file = True, mandatory = True),
        "values": attr.string_dict(doc = "The variables. One that is left out is empty, and so false. For `#mesondefine`, `true` and `false` are the booleans."),
    },
)
