"""Compiles the `cc` language, through Bazel's own C++ actions."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:cc.bzl", "expand")
load("//rules/private:names.bzl", "identifier")
load("//rules/private/actions:deal.bzl", "deal", "included_by_path")
load("//rules/private/tables:suffixes.bzl", "CC_RULES_SOURCE_EXTENSIONS")

def _as_cpp(ctx, source):
    """Includes a source from a `.cc` file, since the compiler would not know its suffix."""
    wrapper = ctx.actions.declare_file("_offload/{}/{}.cc".format(ctx.label.name, identifier(source.short_path)))
    ctx.actions.write(wrapper, "#include \"{}\"\n".format(source.path))
    return wrapper

def compile_plain(ctx, cc, sources, context):
    """Compiles sources as C or C++.

    Args:
      ctx: the context of an `offload_library`.
      cc: the result of `configure_cc`.
      sources: the files to compile.
      context: the target's `CompilationContext`.

    Returns:
      The `CcCompilationOutputs`.
    """
    foreign = [source for source in sources if source.extension not in CC_RULES_SOURCE_EXTENSIONS]
    included = included_by_path(foreign)
    wrappers = [wrapper for source in foreign for wrapper in (deal(ctx, source) if source.is_directory else [_as_cpp(ctx, source)])]
    return cc_common.compile(
        name = ctx.label.name,
        actions = ctx.actions,
        srcs = [source for source in sources if source not in foreign] + wrappers,
        compilation_contexts = [context, included] + [dep[CcInfo].compilation_context for dep in ctx.attr.implementation_deps],
        local_defines = expand(ctx, "local_defines") + ["BAZEL_CURRENT_REPOSITORY=\"{}\"".format(ctx.label.repo_name)],
        user_compile_flags = expand(ctx, "copts") + expand(ctx, "host_copts"),
        additional_inputs = ctx.files.additional_compiler_inputs,
        # Bazel 7 lacks these two arguments.
        **(cc | {flags: expand(ctx, name) for flags, name in [("conly_flags", "conlyopts"), ("cxx_flags", "cxxopts")] if getattr(ctx.attr, name)})
    )[1]
