"""Gives an OpenCL program to the host: as one source text, and as a C variable."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:names.bzl", "identifier", "user_label")
load("//rules/private/actions:linkwrapper.bzl", "linkwrapper_args", "run_linkwrapper")

_DIGITS = "0123456789"
_IDENTIFIER = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" + _DIGITS

def inline_sources(ctx, units, output):
    """Joins sources into one text that includes nothing.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS.
      units: the sources, as in `OpenCLInfo`.
      output: the file to make.

    Returns:
      `output`.
    """
    args = linkwrapper_args(ctx)
    args.add("-o", output)
    for unit in units:
        context = unit.context
        args.add("--source", unit.file)
        for option, values in [("-D", context.defines), ("-iquote", context.quote_includes), ("-I", context.includes), ("-isystem", context.system_includes), ("-isystem", context.external_includes)]:
            args.add_all(values, format_each = "--option=" + option + "%s")
        args.add_all(unit.options, format_each = "--option=%s")
    files = depset([file for unit in units for file in (unit.file,) + unit.inputs], transitive = [unit.context.headers for unit in units])
    args.add_all("--", files)
    run_linkwrapper(ctx, "cl-inline", args, inputs = files, outputs = [output], mnemonic = "OpenCLInline", progress_message = "Inlining the includes of %{label}")
    return output

def _variable(ctx):
    name = ctx.attr.variable
    if not name:
        name = "".join([character if character in _IDENTIFIER else "_" for character in ctx.label.name.elems()]) + "_cl"
        return "_" + name if name[0] in _DIGITS else name
    if name.strip(_IDENTIFIER) or name[0] in _DIGITS:
        fail("variable of {}: {} is not a C identifier. Use letters, digits and underscores.".format(user_label(ctx.label), repr(name)))
    return name

def embed_program(ctx, cc, options, spirv, source, binaries):
    """Makes NAME.cl.h, and the library that defines its variable.

    Args:
      ctx: the context of `opencl_program`.
      cc: the result of `configure_cc`.
      options: those for `clBuildProgram`.
      spirv: the SPIR-V, or None.
      source: the inlined source, or None.
      binaries: a dict from an architecture's name to its native code.

    Returns:
      A `CcInfo`.
    """
    variable = _variable(ctx)

    # The header holds no size, so that an edit to a kernel recompiles no host code.
    header = ctx.actions.declare_file(ctx.label.name + ".cl.h")
    symbol = "offload_opencl_" + identifier(user_label(ctx.label))
    ctx.actions.expand_template(template = ctx.file._header, output = header, substitutions = {"@SYMBOL@": symbol, "@VARIABLE@": variable})

    data = ctx.actions.declare_file(ctx.label.name + ".cl.c")
    args = linkwrapper_args(ctx)
    args.add_all(["-o", data, "--header", header.basename, "--variable", variable, "--options", " ".join(options)])
    args.add_all(["--spirv", spirv] if spirv else [])
    args.add_all(["--source", source] if source else [])
    for name, binary in binaries.items():
        args.add("--binary", binary, format = name + "=%s")
    inputs = [file for file in [spirv, source] if file] + binaries.values()
    run_linkwrapper(ctx, "cl-embed", args, inputs = inputs, outputs = [data], mnemonic = "OpenCLEmbed", progress_message = "Embedding %{label}")

    name = ctx.label.name + ".cl"
    context, objects = cc_common.compile(name = name, actions = ctx.actions, srcs = [data], public_hdrs = [header], **cc)
    linking_context = cc_common.create_linking_context_from_compilation_outputs(name = name, actions = ctx.actions, compilation_outputs = objects, **cc)[0]
    return CcInfo(compilation_context = context, linking_context = linking_context)
