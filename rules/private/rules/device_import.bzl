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

_COMPILERS = {"amd": Label("//rules/private/compilers:clang_hip"), "nvidia": Label("//rules/private/compilers:cuda_compiler"), "openmp": Label("//rules/private/compilers:openmp_compiler")}
_RUNTIMES = {"amd": Label("//rules/libs:hip_runtime"), "nvidia": Label("//rules/libs:cuda_runtime"), "openmp": Label("//rules/private/compilers:openmp_runtime")}

def _device_import_impl(ctx):
    cc = configure_cc(ctx)
    archive, name = ctx.file.static_library, user_label(ctx.label)
    archs = reachable_archs(ctx, ctx.attr.vendor, ctx.attr.only_archs, "only_archs of " + name)
    if ctx.attr.vendor == "amd":
        check_runtime_loads(ctx, archs)
    library = DeviceLibraryInfo(
        archives = tuple([None if arch.kind == "ptx" else archive for arch in archs]),
        definitions = None,
        host_inputs = (archive,),
        label = ctx.label,
        link_args = (),
        linker = ctx.attr._compiler[OffloadCompilerInfo].linker,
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
    doc = "Gives an archive from `nvcc -dc` or `clang -fgpu-rdc` to both the device link and the host link.",
    attrs = LINKWRAPPER_ATTRS | ARCH_ATTRS | HEADER_ATTRS | {name: COMPILE_ATTRS[name] for name in ["data", "defines", "deps"]} | {
        "linkopts": attr.string_list(doc = "Options for the host link of each program that holds this library."),
        "only_archs": attr.string_list(doc = "The configured architectures that the archive has code for, if not all. As in `offload_library`."),
        "only_referenced": attr.bool(doc = "Takes a member only when device code needs it. By default all are taken, so that no kernel is lost."),
        "static_library": attr.label(doc = "The archive.", allow_single_file = [".a", ".lo"], mandatory = True),
        "vendor": attr.string(doc = "Whose GPUs the code is for, or `openmp` for target regions on any.", values = _COMPILERS.keys(), mandatory = True),
        "_compiler": attr.label(default = lambda vendor: _COMPILERS.get(vendor)),
        "_runtime": attr.label(default = lambda vendor: _RUNTIMES.get(vendor)),
    },
    fragments = ["cpp"],
    provides = [CcInfo, OffloadInfo],
    toolchains = use_cc_toolchain(),
)
