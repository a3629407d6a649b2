"""What `opencl_library` and `opencl_program` share: their sources, as units that a program compiles."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:cc.bzl", "COMPILE_ATTRS", "expand", "header_context")
load("//rules/private:languages.bzl", "ARCH_ATTRS")
load("//rules/private:names.bzl", "identifier", "user_label")
load("//rules/private/tables:suffixes.bzl", "HEADER_EXTENSIONS")
load(":compile.bzl", "SPIRV", "compile_unit")

OpenCLInfo = provider(
    doc = "The OpenCL sources of a library and of its dependencies.",
    fields = {
        "std": "The library's language version.",
        "units": "A depset of structs, one for each source, with dependencies first.",
    },
)

# Oldest first.
_VERSIONS = ["CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0", "CLC++1.0", "CLC++2021"]

UNIT_ATTRS = ARCH_ATTRS | {
    name: COMPILE_ATTRS[name]
    for name in ["additional_compiler_inputs", "data", "defines", "includes", "local_defines", "textual_hdrs"]
} | {
    "copts": attr.string_list(doc = "Options for clang, such as `-cl-mad-enable`, for this target's sources."),
    "deps": attr.label_list(doc = "OpenCL libraries, and C++ libraries whose headers and defines the kernels share with the host.", providers = [CcInfo]),
    "srcs": attr.label_list(doc = "OpenCL sources, and private headers such as `.h` and `.clh` files.", allow_files = True),
    "std": attr.string(
        doc = "The language version: {}. ".format(", ".join(["`%s`" % version for version in _VERSIONS])) +
              "By default the newest of those in `deps`, else `CL1.2`; with a `.clcpp` source, `CLC++2021`.",
    ),
}

def _std(ctx, libraries):
    if ctx.attr.std in _VERSIONS:
        return ctx.attr.std
    if ctx.attr.std:
        fail("std of {}: {} is not an OpenCL language version. Use one of {}.".format(user_label(ctx.label), repr(ctx.attr.std), ", ".join(_VERSIONS)))
    implied = [library.std for library in libraries] + ["CLC++2021" for file in ctx.files.srcs if file.extension == "clcpp"]
    return max(implied or ["CL1.2"], key = _VERSIONS.index)

def own_options(ctx):
    """Returns the compiler options that a rule with UNIT_ATTRS gives its own sources.

    Args:
      ctx: the rule context.

    Returns:
      A list of strings.
    """
    options = ["-D" + define for define in expand(ctx, "local_defines")] + expand(ctx, "copts")
    for option in options:
        if option.startswith("-cl-std="):
            fail("copts of {}: give the language version as std = {}, so that the whole program has it.".format(user_label(ctx.label), repr(option.partition("=")[2])))
    fast = "offload_fast_math" in ctx.features and "offload_fast_math" not in ctx.disabled_features
    return (["-cl-fast-relaxed-math"] if fast else []) + options

def unit_stem(ctx, label, file):
    """Returns the start of the names of a rule's outputs for a source of any target."""

    # The hash tells apart sources of one name, whose whole paths could make a name too long.
    return "_offload/{}/{}/{}".format(ctx.label.name, identifier(str(hash(user_label(label) + file.short_path))), identifier(file.basename))

def gather_units(ctx, cc, tools):
    """Describes the sources of a rule with UNIT_ATTRS, and registers their compiles for SPIR-V.

    Args:
      ctx: the rule context.
      cc: the result of `configure_cc`.
      tools: an `OpenCLToolsInfo`.

    Returns:
      A struct of the `OpenCLInfo` as `info`, the `CompilationContext` as `context`, and the rule's `own` units.
    """
    libraries = [dep[OpenCLInfo] for dep in ctx.attr.deps if OpenCLInfo in dep]
    std = _std(ctx, libraries)
    headers = [file for file in ctx.files.srcs if file.extension in HEADER_EXTENSIONS]
    context = header_context(ctx, cc, headers)
    shared = {"context": context, "inputs": tuple(ctx.files.additional_compiler_inputs), "label": ctx.label, "options": tuple(own_options(ctx)), "std": std}
    own = [
        struct(file = file, spirv = compile_unit(ctx, tools, struct(file = file, **shared), std, SPIRV, unit_stem(ctx, ctx.label, file)), **shared)
        for file in ctx.files.srcs
        if file not in headers
    ]
    units = depset(own, transitive = [library.units for library in libraries], order = "postorder")
    return struct(context = context, info = OpenCLInfo(std = std, units = units), own = own)
