"""Gathers what a compiler needs to know about one target, in terms that no compiler owns."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("@rules_cc//cc:action_names.bzl", "ACTION_NAMES")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private/actions:deal.bzl", "deal", "included_by_path")
load("//rules/private/actions:linkwrapper.bzl", "LINKWRAPPER_ATTRS", "rule_name")
load("//rules/private/actions:memory.bzl", "RESOURCE_SETS")
load("//rules/private/actions:undefined.bzl", "declare_notes")
load("//rules/private/host:coverage.bzl", "is_measured")
load("//rules/private/host:threads.bzl", "THREADS_ATTRS", "threads")
load("//rules/private/toolchains:cpus.bzl", "EXEC_CPU_ATTRS")
load("//rules/private/toolchains:resolved.bzl", "check_runs_here")
load(":cc.bzl", "COMPILE_ATTRS", "compile_command", "expand", "runtime")
load(":languages.bzl", "ARCH_ATTRS", "COMPILER_ATTR", "RUNTIME_ATTR", "reachable_archs")
load(":names.bzl", "identifier", "user_label")
load(":per_file_copt.bzl", "PerFileCoptInfo", "per_file_options")
load(":providers.bzl", "OffloadCompilerInfo", "merge_offload_infos")

def _flag(name):
    return attr.label(default = "//rules:" + name, providers = [BuildSettingInfo])

JOB_ATTRS = COMPILE_ATTRS | EXEC_CPU_ATTRS | LINKWRAPPER_ATTRS | ARCH_ATTRS | THREADS_ATTRS | {
    "clang_copts": attr.string_list(doc = "Options for clang, in its own spelling. Ignored under nvcc."),
    "compile_memory_gb": attr.int(
        doc = "The memory that one compile takes, so that Bazel starts no more at once than fit: 1, 2, 3, 4, 6, 8, 12, 16, 24 or 32. With 0, half a gigabyte.",
        values = RESOURCE_SETS.keys(),
    ),
    "cxxopts": attr.string_list(doc = "As `copts`, for C++ alone."),
    "nvcc_copts": attr.string_list(doc = "Options for nvcc, in its own spelling. Those that act in ptxas are forwarded to it. Ignored under clang."),
    "only_archs": attr.string_list(doc = "Builds only the configured architectures that match one of these: `sm_90` (also `sm_90a`), `>=sm_80`, `gfx9*`."),
    "ptxas_opts": attr.string_list(doc = "Options for ptxas, which makes NVIDIA machine code."),
    "rdc": attr.bool(doc = "Whether device code here may call, or be called from, other files. OpenMP's always may."),
    "specific_archs": attr.string_list(doc = "Forms such as `sm_90a` or `sm_100f`, each built in the place of its GPU's configured architecture. They add no GPU."),
    "srcs_per_folder": attr.int(doc = "The most sources that a generated folder in `srcs` may hold. Bazel plans that many compiles before the folder is made.", default = 8),
    "_clang_copts": _flag("clang_copts"),
    "_compiler": COMPILER_ATTR,
    "_device_lto": _flag("device_lto"),
    "_drop_relocatable_cubins": _flag("drop_relocatable_cubins"),
    "_host_copts": _flag("host_copts"),
    "_nvcc_copts": _flag("nvcc_copts"),
    "_per_file_copt": attr.label(default = "//rules/private/host:per_file_copt", providers = [PerFileCoptInfo]),
    "_runtime": RUNTIME_ATTR,
    "_thrust_ignores_arch_list": _flag("thrust_ignores_arch_list"),
}

_PLAIN = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./+-"

def _source(ctx, file, command):
    package = "".join([part + "/" for part in [ctx.label.workspace_root, ctx.label.package] if part])
    path = file.short_path.replace("../", "external/")
    relative = path.removeprefix(package) if path.startswith(package) else "_/" + path
    stem = "_offload/{}/{}".format(ctx.label.name, identifier(relative) if relative.strip(_PLAIN) else relative)
    return struct(
        command = command,
        file = file,
        gcno = ctx.actions.declare_file(stem + ".gcno") if command.measured else None,
        # All passes over a source derive their generated names from this, and no two sources share it.
        id = identifier(user_label(ctx.label) + ":" + relative),
        stem = stem,
    )

def _sources(ctx, cc, files):
    """Returns the sources and their commands. Most libraries have one command; a C file or `--per_file_copt` makes another."""
    own = ["-D" + define for define in expand(ctx, "local_defines")] + expand(ctx, "copts")
    entries = ctx.attr._per_file_copt[PerFileCoptInfo].entries
    labels = {file: target.label for target in (ctx.attr.srcs if entries else []) for file in target[DefaultInfo].files.to_list()}
    sources, commands = [], {}
    for file in files:
        is_c = ctx.attr.language == "openmp" and file.extension == "c" and not file.is_directory
        added = per_file_options(entries, [user_label(labels[file]), file.path]) if entries else []
        key = (is_c, tuple(added))
        if key not in commands:
            language, attribute, action = ("c", "conlyopts", ACTION_NAMES.c_compile) if is_c else ("c++", "cxxopts", ACTION_NAMES.cpp_compile)
            command = compile_command(ctx, cc, own + expand(ctx, attribute) + added, action)
            commands[key] = struct(compiler = command.compiler, env = command.env, flags = command.flags, language = language, measured = is_measured(ctx, cc, command), number = len(commands))
        sources += [_source(ctx, place, commands[key]) for place in (deal(ctx, file) if file.is_directory else [file])]
    return sources, commands.values()

def _toolkit_folders(ctx, compiler):
    """Lists the toolkit's include folders. They come last, as with plain nvcc, so that a dependency's copy of a header wins."""
    contexts = [dep[CcInfo].compilation_context for dep in runtime(ctx)] + compiler.neutral_libraries.values()
    return tuple([folder for context in contexts for folder in context.system_includes.to_list()])

def _options(ctx, name):
    return getattr(ctx.attr, "_" + name)[BuildSettingInfo].value + expand(ctx, name)

def make_job(ctx, cc, sources, context, rdc, archs = None, names_definers = False):
    """Describes the compiles of a rule with JOB_ATTRS and a `language`.

    Args:
      ctx: the rule context.
      cc: the result of `configure_cc`.
      sources: the files and generated folders to compile.
      context: the target's `CompilationContext`.
      rdc: whether to make relocatable device code.
      archs: the GPU architectures, if not all that the rule reaches.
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

    folders = [file for file in sources if file.is_directory]
    sources, commands = _sources(ctx, cc, sources)
    host_copts, clang_copts = _options(ctx, "host_copts"), _options(ctx, "clang_copts")
    thread_runtime = threads(ctx, host_copts + clang_copts + [flag for command in commands for flag in command.flags])
    private = [dep[CcInfo].compilation_context for dep in private_deps + thread_runtime] + [compiler.neutral_libraries[name] for name in neutral_names]
    private += [included_by_path(folders)] if folders else []
    if private:
        context = cc_common.merge_compilation_contexts(compilation_contexts = [context] + private)

    # Plain nvcc always finds Thrust and CUB, and other projects' headers count on that.
    declared_headers = depset(ctx.files.additional_compiler_inputs, transitive = [context.headers])
    if ctx.attr.language != "openmp" and compiler.linker.runtime == "nvidia":
        context = cc_common.merge_compilation_contexts(compilation_contexts = [context] + compiler.neutral_libraries.values())

    archs = archs or reachable_archs(ctx, ctx.attr.language, ctx.attr.only_archs, "only_archs of " + rule_name(ctx), ctx.attr.specific_archs)
    if not archs:
        fail("only_archs of {} matches no configured architecture.".format(rule_name(ctx)))
    return struct(
        ctx = ctx,
        name = rule_name(ctx),
        sources = sources,
        archs = archs,
        rdc = rdc,
        undefined = declare_notes(ctx, sources, archs, below.definitions) if names_definers and not rdc else None,
        lto = rdc and ctx.attr._device_lto[BuildSettingInfo].value,
        # Thrust's namespace keeps the kernels of a narrowed library apart from those that the others have for more GPUs.
        thrust_ignores_arch_list = ctx.attr._thrust_ignores_arch_list[BuildSettingInfo].value and archs == reachable_archs(ctx, ctx.attr.language, [], ""),
        features = [feature for feature in ctx.features if feature not in ctx.disabled_features],
        context = context,
        declared_headers = declared_headers,
        headers = depset(ctx.files.additional_compiler_inputs, transitive = [context.headers]),
        cc_toolchain = cc["cc_toolchain"],
        toolkit_folders = _toolkit_folders(ctx, compiler),
        commands = commands,
        threads = thread_runtime,
        resource_set = RESOURCE_SETS[ctx.attr.compile_memory_gb],
        host_copts = host_copts,
        nvcc_copts = _options(ctx, "nvcc_copts"),
        clang_copts = clang_copts,
        ptxas_opts = expand(ctx, "ptxas_opts"),
        linker = compiler.linker,
        tools = compiler.tools,
    )
