"""Gathers what a compiler needs to know about one target, in terms that no compiler owns."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("@rules_cc//cc:action_names.bzl", "ACTION_NAMES")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private/actions:linkwrapper.bzl", "LINKWRAPPER_ATTRS", "rule_name")
load("//rules/private/actions:undefined.bzl", "declare_notes")
load("//rules/private/toolchains:cpus.bzl", "EXEC_CPU_ATTRS")
load("//rules/private/toolchains:resolved.bzl", "check_runs_here")
load(":cc.bzl", "COMPILE_ATTRS", "compile_command", "expand")
load(":languages.bzl", "COMPILER_ATTR", "RUNTIME_ATTR", "TARGET_ATTRS", "reachable_targets")
load(":names.bzl", "identifier", "user_label")
load(":providers.bzl", "OffloadCompilerInfo", "merge_offload_infos")

def _flag(name):
    return attr.label(default = "//rules:" + name, providers = [BuildSettingInfo])

JOB_ATTRS = COMPILE_ATTRS | EXEC_CPU_ATTRS | LINKWRAPPER_ATTRS | TARGET_ATTRS | {
    "clang_copts": attr.string_list(doc = "Options for clang, in its own spelling. Ignored under nvcc."),
    "cxxopts": attr.string_list(doc = "As `copts`, for C++ alone."),
    "nvcc_copts": attr.string_list(doc = "Options for nvcc, in its own spelling. Those that act in ptxas are forwarded to it. Ignored under clang."),
    "only_archs": attr.string_list(doc = "Builds only the configured targets that match one of these: `sm_90` (also `sm_90a`), `>=sm_80`, `gfx9*`."),
    "ptxas_opts": attr.string_list(doc = "Options for ptxas, which makes NVIDIA machine code."),
    "rdc": attr.bool(doc = "Whether device code here may call, or be called from, other files. OpenMP's always may."),
    "_clang_copts": _flag("clang_copts"),
    "_compiler": COMPILER_ATTR,
    "_device_lto": _flag("device_lto"),
    "_host_copts": _flag("host_copts"),
    "_nvcc_copts": _flag("nvcc_copts"),
    "_runtime": RUNTIME_ATTR,
}

_PLAIN = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./+-"

def _source(ctx, file):
    package = "".join([part + "/" for part in [ctx.label.workspace_root, ctx.label.package] if part])
    path = file.short_path.replace("../", "external/")
    relative = path.removeprefix(package) if path.startswith(package) else "_/" + path
    return struct(
        file = file,
        # All passes over a source derive their generated names from this, and no two sources share it.
        id = identifier(user_label(ctx.label) + ":" + relative),
        stem = "_offload/{}/{}".format(ctx.label.name, identifier(relative) if relative.strip(_PLAIN) else relative),
    )

def _options(ctx, name):
    return getattr(ctx.attr, "_" + name)[BuildSettingInfo].value + expand(ctx, name)

def make_job(ctx, cc, sources, context, rdc, targets = None, names_definers = False):
    """Describes the compiles of a rule with JOB_ATTRS and a `language`.

    Args:
      ctx: the rule context.
      cc: the result of `configure_cc`.
      sources: the files to compile.
      context: the target's `CompilationContext`.
      rdc: whether to make relocatable device code.
      targets: the offload targets, if not all that the rule reaches.
      names_definers: whether, without `rdc`, an undefined symbol is left for `device_library` to report.

    Returns:
      The argument of `OffloadCompilerInfo.compile`.
    """
    compiler = ctx.attr._compiler[OffloadCompilerInfo]
    for kind in ["cuda", "llvm"]:
        check_runs_here(ctx, rule_name(ctx), getattr(compiler.tools, kind, None))
    private_deps = getattr(ctx.attr, "implementation_deps", [])
    below = merge_offload_infos(ctx.attr.deps + private_deps)
    neutral_names = below.neutral_libraries.to_list()
    for name in neutral_names:
        if name not in compiler.neutral_libraries:
            fail("{} depends on @rules_offload//rules/libs:{}, which its toolkit lacks. Install that part of the toolkit, or use the pinned one.".format(rule_name(ctx), name))
    private = [dep[CcInfo].compilation_context for dep in private_deps] + [compiler.neutral_libraries[name] for name in neutral_names]
    if private:
        context = cc_common.merge_compilation_contexts(compilation_contexts = [context] + private)

    targets = targets or reachable_targets(ctx, ctx.attr.language, ctx.attr.only_archs, "only_archs of " + rule_name(ctx))
    if not targets:
        fail("only_archs of {} matches no configured target.".format(rule_name(ctx)))
    own_options = ["-D" + define for define in expand(ctx, "local_defines")] + expand(ctx, "copts")
    sources = [_source(ctx, file) for file in sources]
    return struct(
        ctx = ctx,
        name = rule_name(ctx),
        sources = sources,
        targets = targets,
        rdc = rdc,
        undefined = declare_notes(ctx, sources, targets, below.definitions) if names_definers and not rdc else None,
        lto = rdc and ctx.attr._device_lto[BuildSettingInfo].value,
        features = [feature for feature in ctx.features if feature not in ctx.disabled_features],
        context = context,
        headers = depset(ctx.files.additional_compiler_inputs, transitive = [context.headers]),
        cc_toolchain = cc["cc_toolchain"],
        command = compile_command(ctx, cc, own_options + expand(ctx, "cxxopts")),
        c_command = compile_command(ctx, cc, own_options + expand(ctx, "conlyopts"), ACTION_NAMES.c_compile) if ctx.attr.language == "openmp" else None,
        host_copts = _options(ctx, "host_copts"),
        nvcc_copts = _options(ctx, "nvcc_copts"),
        clang_copts = _options(ctx, "clang_copts"),
        ptxas_opts = expand(ctx, "ptxas_opts"),
        linker = compiler.linker,
        tools = compiler.tools,
    )
