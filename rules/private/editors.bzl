"""Describes each compile to editors, as a clang would run it. `//tools/compile_commands` applies the aspect."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("@rules_cc//cc:action_names.bzl", "ACTION_NAMES")
load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private/tables:suffixes.bzl", "CPP_EXTENSIONS")
load(":archs.bzl", "virtual_architectures")
load(":cc.bzl", "compile_command", "configure_cc", "expand")
load(":languages.bzl", "reachable_archs")
load(":providers.bzl", "OffloadCompilerInfo", "merge_offload_infos")

_EDGES = ["actual", "deps", "implementation_deps"]

# Options of GCC toolchains that an editor would mark in each file. A build asks clang itself, which an aspect cannot.
_GCC_ONLY = ["-fno-canonical-system-headers", "-fno-var-tracking", "-fno-var-tracking-assignments", "-fno-gnu-unique", "-ffat-lto-objects"]

def _for_clang(flags):
    return [flag for flag in flags if flag not in _GCC_ONLY] + ["-Wno-unknown-warning-option"]

def _listed(attrs, names):
    values = [getattr(attrs, name, None) for name in names]
    return [item for value in values for item in (value if type(value) == "list" else [value]) if type(item) == "Target"]

def _language_options(attrs, compiler, missing_header):
    """Returns the options of the host pass, which is the one that parses both halves."""
    if not compiler:
        return []
    if attrs.language == "openmp":
        return ["-fopenmp"]
    common = ["--offload-host-only", "-nogpulib"] + (["-fgpu-rdc"] if attrs.rdc else [])
    if compiler.linker.runtime == "amd":
        return ["-x", "hip", "--rocm-path=" + compiler.tools.rocm.root] + common
    virtual = virtual_architectures(reachable_archs(struct(attr = attrs), "cuda", attrs.only_archs, "only_archs", attrs.specific_archs))[-1]
    return common + [
        "-x",
        "cuda",
        "--cuda-path=" + compiler.tools.cuda.root,
        "--offload-arch=" + virtual.replace("compute_", "sm_").removesuffix("f"),
        "-Wno-unknown-cuda-version",
        "-idirafter",
        missing_header.dirname,
    ]

def _toolkit_files(compiler):
    """Returns depsets of the files by which clang knows the toolkit's folder."""
    cuda, rocm = [getattr(compiler.tools, kind, None) if compiler else None for kind in ["cuda", "rocm"]]
    return ([depset([cuda.ptxas, cuda.version_header]), cuda.libdevice] if cuda else []) + ([depset([rocm.version_file])] if rocm else [])

def _context(target, attrs, compiler):
    deps = _listed(attrs, _EDGES + ["_runtime", "_threads"])
    contexts = [dep[CcInfo].compilation_context for dep in [target] + deps if CcInfo in dep]
    if compiler:
        contexts += [compiler.neutral_libraries[name] for name in merge_offload_infos(deps).neutral_libraries.to_list() if name in compiler.neutral_libraries]
    return cc_common.merge_compilation_contexts(compilation_contexts = contexts)

def _entries(ctx, compiler, context, files):
    attrs, cc = ctx.rule.attr, configure_cc(ctx)
    own = ["-D" + define for define in context.defines.to_list() + expand(ctx, "local_defines", attrs)]
    for option, folders in [("-iquote", context.quote_includes), ("-I", context.includes), ("-isystem", context.system_includes), ("-isystem", context.external_includes)]:
        own += [word for folder in folders.to_list() for word in [option, folder]]
    own += expand(ctx, "copts", attrs)
    for name in ["host_copts", "clang_copts"] if compiler else []:
        own += getattr(attrs, "_" + name)[BuildSettingInfo].value + expand(ctx, name, attrs)

    language = _language_options(attrs, compiler, ctx.file._missing_header)
    cpp = _for_clang(compile_command(ctx, cc, own + expand(ctx, "cxxopts", attrs)).flags)
    c = _for_clang(compile_command(ctx, cc, own + expand(ctx, "conlyopts", attrs), ACTION_NAMES.c_compile).flags)
    return [
        {
            "arguments": (["clang"] + language + c if file.extension == "c" and "-x" not in language else ["clang++", "-x", "c++"] + language + cpp) + ["-c", file.path],
            "file": file.path,
        }
        for file in files
    ]

def _compile_commands_impl(target, ctx):
    attrs = ctx.rule.attr
    below = [dep[OutputGroupInfo] for dep in _listed(attrs, _EDGES) if OutputGroupInfo in dep]
    outputs = [groups.compile_commands for groups in below if hasattr(groups, "compile_commands")]
    compiler = attrs._compiler[OffloadCompilerInfo] if getattr(attrs, "_compiler", None) and hasattr(attrs, "language") else None

    # An editor guesses a plain header's command from a neighbour, but would take a GPU header for plain C++.
    files = getattr(ctx.rule.files, "srcs", []) + (getattr(ctx.rule.files, "hdrs", []) if compiler else [])
    if compiler:
        files = [file for file in files if file.extension not in ["a", "lo", "o", "so"] and not file.is_directory]
    else:
        files = [file for file in files if CcInfo in target and file.extension in CPP_EXTENSIONS + ["c"]]
    if files and not target.label.repo_name:
        context = _context(target, attrs, compiler)
        fragment = ctx.actions.declare_file(ctx.label.name + ".compile_commands.json")
        ctx.actions.write(fragment, json.encode(_entries(ctx, compiler, context, files)))

        # Generated headers, and the links that lay out a toolkit, must exist before an editor can read them.
        outputs.append(depset([fragment], transitive = [context.headers] + _toolkit_files(compiler)))
    return [OutputGroupInfo(compile_commands = depset(transitive = outputs))]

compile_commands = aspect(
    implementation = _compile_commands_impl,
    doc = "Writes the entries of `compile_commands.json` for each C++ or offload target of the root module.",
    attr_aspects = _EDGES,
    attrs = {"_missing_header": attr.label(default = "//rules/private/compilers:include/missing/curand_mtgp32_kernel.h", allow_single_file = True)},
    fragments = ["cpp"],
    toolchains = use_cc_toolchain(),
)
