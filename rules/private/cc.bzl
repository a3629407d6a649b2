"""Asks the C++ toolchain, and gives the attributes of `cc_library` their meaning there."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@rules_cc//cc:action_names.bzl", "ACTION_NAMES")
load("@rules_cc//cc:find_cc_toolchain.bzl", "find_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private/tables:suffixes.bzl", "CC_RULES_HEADER_EXTENSIONS")
load(":aspect.bzl", "deps_attr")

# These need outputs or inputs that only Bazel's own compile actions have.
_UNSUPPORTED_FEATURES = ["header_modules", "layering_check", "module_maps", "parse_headers", "per_object_debug_info", "thin_lto"]

COMPILE_ATTRS = {
    "additional_compiler_inputs": attr.label_list(doc = "Files that the compiles read, for `$(location)` in options.", allow_files = True),
    "copts": attr.string_list(doc = "GCC-style options, for the host and the device half of each source."),
    "data": attr.label_list(doc = "Files needed at run time.", allow_files = True),
    "defines": attr.string_list(doc = "Macros for this target and all that depend on it."),
    "deps": deps_attr("C++ and offload libraries."),
    "includes": attr.string_list(doc = "Include folders, relative to the package, for this target and all that depend on it."),
    "local_defines": attr.string_list(doc = "Macros for this target alone."),
    "srcs": attr.label_list(doc = "Sources and private headers. Each source compiles in `language`, whatever its suffix.", allow_files = True),
    "textual_hdrs": attr.label_list(doc = "Files that are included and never compiled alone, whatever their suffix.", allow_files = True),
}

HEADER_ATTRS = {
    "hdrs": attr.label_list(doc = "Public headers.", allow_files = True),
    "include_prefix": attr.string(doc = "A prefix to add to the paths of `hdrs`."),
    "includes": COMPILE_ATTRS["includes"],
    "strip_include_prefix": attr.string(doc = "A prefix to take off the paths of `hdrs`."),
}

def configure_cc(ctx):
    """Returns the arguments that name the toolchain to most functions of `cc_common`."""
    cc_toolchain = find_cc_toolchain(ctx)
    return {
        "cc_toolchain": cc_toolchain,
        "feature_configuration": cc_common.configure_features(
            ctx = ctx,
            cc_toolchain = cc_toolchain,
            requested_features = ctx.features,
            unsupported_features = ctx.disabled_features + _UNSUPPORTED_FEATURES,
        ),
    }

def expand(ctx, name, attrs = None):
    """Expands `$(location)` and Make variables in a list of options, and splits each as a shell would.

    Args:
      ctx: the context of a rule or an aspect.
      name: the attribute.
      attrs: the rule's attributes, for an aspect.

    Returns:
      A list of strings.
    """
    attrs = attrs or ctx.attr
    words = []
    for option in getattr(attrs, name, []):
        if "$" in option:
            extra = "additional_linker_inputs" if name == "linkopts" else "additional_compiler_inputs"
            option = ctx.expand_location(option, {target: None for target in getattr(attrs, extra, []) + getattr(attrs, "data", [])}.keys())
            option = ctx.expand_make_variables(name, option, {})
        words.extend([option] if "no_copts_tokenization" in ctx.features and name != "linkopts" else ctx.tokenize(option))
    return words

def _include_folders(ctx):
    folders = []
    for include in ctx.attr.includes:
        folder = paths.normalize(paths.join(ctx.label.workspace_root, ctx.label.package, ctx.expand_make_variables("includes", include, {})))
        if folder.startswith("..") or folder.startswith("/"):
            fail("includes of {}: {} is outside the workspace.".format(ctx.label, repr(include)))
        folders += [folder, paths.normalize(paths.join(ctx.bin_dir.path, folder))]
    return folders

def header_context(ctx, cc, private_headers = []):
    """Makes the `CompilationContext` that a target gives to those that depend on it.

    Args:
      ctx: the context of a rule with `deps`, `defines` and `includes`.
      cc: the result of `configure_cc`.
      private_headers: the headers in `srcs`.

    Returns:
      A `CompilationContext`.
    """
    return cc_common.compile(
        name = ctx.label.name,
        actions = ctx.actions,
        public_hdrs = getattr(ctx.files, "hdrs", []),
        # Bazel crashes on a private header with any other suffix, so the rest go to it as textual headers.
        private_hdrs = [file for file in private_headers if file.extension in CC_RULES_HEADER_EXTENSIONS],
        textual_hdrs = getattr(ctx.files, "textual_hdrs", []) + [file for file in private_headers if file.extension not in CC_RULES_HEADER_EXTENSIONS],
        include_prefix = getattr(ctx.attr, "include_prefix", ""),
        strip_include_prefix = getattr(ctx.attr, "strip_include_prefix", ""),
        system_includes = _include_folders(ctx),
        defines = expand(ctx, "defines"),
        compilation_contexts = [dep[CcInfo].compilation_context for dep in ctx.attr.deps + runtime(ctx)],
        **cc
    )[0]

def runtime(ctx):
    """Lists the runtime library of a rule's language: one target, or none."""
    return [ctx.attr._runtime] if getattr(ctx.attr, "_runtime", None) else []

def without_owners(linking_context, owners):
    """Takes some targets' libraries out of a `LinkingContext`.

    Args:
      linking_context: the context.
      owners: a depset of labels, nearly always empty.

    Returns:
      A `LinkingContext`.
    """
    if not owners:
        return linking_context
    labels = owners.to_list()
    kept = [linker_input for linker_input in linking_context.linker_inputs.to_list() if linker_input.owner not in labels]
    return cc_common.create_linking_context(linker_inputs = depset(kept, order = "topological"))

def runfiles(ctx, deps):
    """Collects the runfiles of `data` and of dependencies."""
    return ctx.runfiles(ctx.files.data).merge_all([dep[DefaultInfo].default_runfiles for dep in ctx.attr.data + deps])

def compile_command(ctx, cc, options, action_name = ACTION_NAMES.cpp_compile):
    """Asks the toolchain how it compiles, less the files and include folders.

    Args:
      ctx: the rule context.
      cc: the result of `configure_cc`.
      options: the target's own options.
      action_name: the action of C++ or that of C.

    Returns:
      A struct of the `compiler`'s path, its `flags` and its `env`.
    """
    features = cc["feature_configuration"]
    cpp = ctx.fragments.cpp
    variables = cc_common.create_compile_variables(
        # One compile serves programs and shared libraries, since each more would run the device front end again.
        use_pic = cc["cc_toolchain"].needs_pic_for_dynamic_libraries(feature_configuration = features),
        # The link wrapper reads the host objects' symbols, which the host compiler's LTO would hide.
        user_compile_flags = cpp.copts + (cpp.cxxopts if action_name == ACTION_NAMES.cpp_compile else cpp.conlyopts) + options + ["-fno-lto"],
        **cc
    )
    request = {"action_name": action_name, "feature_configuration": features}
    return struct(
        compiler = cc_common.get_tool_for_action(**request),
        flags = cc_common.get_memory_inefficient_command_line(variables = variables, **request),
        env = cc_common.get_environment_variables(variables = variables, **request),
    )
