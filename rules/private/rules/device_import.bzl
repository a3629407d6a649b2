"""A prebuilt archive of relocatable device code."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:cc.bzl", "COMPILE_ATTRS", "HEADER_ATTRS", "configure_cc", "expand", "header_context", "runfiles", "runtime")
load("//rules/private:hip_checks.bzl", "check_runtime_loads")
load("//rules/private:languages.bzl", "ARCH_ATTRS", "reachable_archs")
load("//rules/private:names.bzl", "user_label")
load("//rules/private:providers.bzl", "DeviceLibraryInfo", "OffloadCompilerInfo", "OffloadInfo", "merge_offload_infos")
load("//rules/private/actions:linkwrapper.bzl", "LINKWRAPPER_ATTRS")

# A vendor is fixed, while HIP with no vendor follows the flag hip_platform.
_TOOLS = {
    "amd": struct(compiler = Label("//rules/private/compilers:clang_hip"), runtime = Label("//rules/libs:hip_runtime")),
    "hip": struct(compiler = Label("//rules/private/compilers:hip_compiler"), runtime = Label("//rules/libs:hip_runtime")),
    "nvidia": struct(compiler = Label("//rules/private/compilers:cuda_compiler"), runtime = Label("//rules/libs:cuda_runtime")),
    "openmp": struct(compiler = Label("//rules/private/compilers:openmp_compiler"), runtime = Label("//rules/private/compilers:openmp_runtime")),
}

def language_problem(language, vendor):
    """Says what is wrong with two attributes of a `device_import`.

    Args:
      language: its `language`.
      vendor: its `vendor`.

    Returns:
      A message, or "".
    """
    if not language and not vendor:
        return 'say what the archive was compiled from, with language = "cuda", "hip" or "openmp"'
    if language == "openmp" and vendor in ["amd", "nvidia"]:
        return 'language = "openmp" takes no vendor, since one archive serves any GPU. Remove vendor, and name the GPUs that it has in only_archs'
    if (language, vendor) in [("cuda", "amd"), ("cuda", "openmp"), ("hip", "openmp")]:
        return 'language = "{}" contradicts vendor = "{}". Remove vendor, or correct language'.format(language, vendor)
    return ""

def _tool(name, language, vendor):
    # None for a mistake, which an incompatible compiler would hide by having the target skipped.
    return None if language_problem(language, vendor) else getattr(_TOOLS.get(vendor or {"cuda": "nvidia"}.get(language, language)), name, None)

def _device_import_impl(ctx):
    archive, name = ctx.file.static_library, user_label(ctx.label)
    problem = language_problem(ctx.attr.language, ctx.attr.vendor)
    if problem:
        fail("{}: {}.".format(name, problem))
    cc, linker = configure_cc(ctx), ctx.attr._compiler[OffloadCompilerInfo].linker
    archs = reachable_archs(ctx, ctx.attr.vendor or ctx.attr.language, ctx.attr.only_archs, "only_archs of " + name)
    if linker.runtime == "amd":
        check_runtime_loads(ctx, archs)
    library = DeviceLibraryInfo(
        archives = tuple([None if arch.kind == "ptx" else archive for arch in archs]),
        definitions = None,
        host_inputs = (archive,),
        label = ctx.label,
        link_args = (),
        linker = linker,
        name = name,
        only_referenced = ctx.attr.only_referenced,
        prebuilt = True,
        rdc = True,
        sources = (),
        archs = tuple(archs),
    )
    own = CcInfo(
        compilation_context = header_context(ctx, cc),
        linking_context = cc_common.create_linking_context(linker_inputs = depset([cc_common.create_linker_input(
            owner = ctx.label,
            libraries = depset([cc_common.create_library_to_link(actions = ctx.actions, static_library = archive, alwayslink = not ctx.attr.only_referenced, **cc)]),
            user_link_flags = expand(ctx, "linkopts"),
        )])),
    )
    deps = ctx.attr.deps + runtime(ctx)
    return [
        cc_common.merge_cc_infos(direct_cc_infos = [own], cc_infos = [dep[CcInfo] for dep in deps]),
        DefaultInfo(files = depset([archive]), runfiles = runfiles(ctx, deps)),
        merge_offload_infos(ctx.attr.deps, [library]),
    ]

device_import = rule(
    implementation = _device_import_impl,
    doc = "Gives an archive from `nvcc -dc`, `clang -fgpu-rdc` or `clang -fopenmp` to both the device link and the host link.",
    attrs = LINKWRAPPER_ATTRS | ARCH_ATTRS | HEADER_ATTRS | {name: COMPILE_ATTRS[name] for name in ["data", "defines", "deps"]} | {
        "language": attr.string(
            doc = "What the archive was compiled from: `cuda`, `hip` or `openmp`. It is linked for the architectures that a library in that language " +
                  "is built for. May be a `select()`. Required, unless `vendor` is given.",
            values = ["", "cuda", "hip", "openmp"],
        ),
        "linkopts": attr.string_list(doc = "Options for the host link of each program that holds this library."),
        "only_archs": attr.string_list(doc = "The configured architectures that the archive has code for, if not all. As in `offload_library`."),
        "only_referenced": attr.bool(doc = "Takes a member only when device code needs it. By default all are taken, so that no kernel is lost."),
        "static_library": attr.label(doc = "The archive.", allow_single_file = [".a", ".lo"], mandatory = True),
        "vendor": attr.string(
            doc = "`amd` or `nvidia`: whose GPUs a HIP archive is for, whatever `hip_platform` says. Either may stand without `language`. " +
                  "`openmp` is an older spelling of `language = \"openmp\"`.",
            values = ["", "amd", "nvidia", "openmp"],
        ),
        "_compiler": attr.label(default = lambda language, vendor: _tool("compiler", language, vendor)),
        "_runtime": attr.label(default = lambda language, vendor: _tool("runtime", language, vendor)),
    },
    fragments = ["cpp"],
    provides = [CcInfo, OffloadInfo],
    toolchains = use_cc_toolchain(),
)
