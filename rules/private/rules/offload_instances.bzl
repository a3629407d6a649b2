"""Sources that instantiate a template, one for each combination of its parameters."""

load("//rules/private:combinations.bzl", "combinations")
load("//rules/private/actions:configure.bzl", "configure")
load("//rules/private/actions:linkwrapper.bzl", "LINKWRAPPER_ATTRS", "rule_name")

def _offload_instances_impl(ctx):
    instances, reason = combinations(ctx.attr.parameters)
    if reason:
        fail("parameters of {}: {}.".format(rule_name(ctx), reason))
    _, dot, extension = ctx.file.template.basename.removesuffix(".in").rpartition(".")
    if not dot:
        fail("template of {}: name it after the sources that it makes, such as gemm.cu.in.".format(rule_name(ctx)))
    sources = [ctx.actions.declare_file("{}.instances/{}.{}".format(ctx.label.name, stem, extension)) for stem in instances]
    for source, (stem, values) in zip(sources, instances.items()):
        configure(ctx, ctx.file.template, values, stem, source, exact = True)
    return [DefaultInfo(files = depset(sources))]

offload_instances = rule(
    implementation = _offload_instances_impl,
    doc = "Writes one source for each combination of some parameters, for the `srcs` of a library. Each then compiles in actions of its own.",
    attrs = LINKWRAPPER_ATTRS | {
        "parameters": attr.string_list_dict(doc = "From each parameter's name to its values, which are written as they are.", mandatory = True),
        "template": attr.label(doc = "The text of a source, with `@NAME@` for a parameter, as in `configure_file`. `gemm.cu.in` makes `.cu` files.", allow_single_file = True, mandatory = True),
    },
)
