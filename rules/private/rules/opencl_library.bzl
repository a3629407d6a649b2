"""OpenCL code that programs share."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:cc.bzl", "HEADER_ATTRS", "configure_cc", "runfiles")
load("//rules/private:languages.bzl", "reachable_archs")
load("//rules/private/opencl:tools.bzl", "OpenCLToolsInfo")
load("//rules/private/opencl:units.bzl", "OpenCLInfo", "UNIT_ATTRS", "gather_units")

def _opencl_library_impl(ctx):
    gathered = gather_units(ctx, configure_cc(ctx), ctx.attr._compiler[OpenCLToolsInfo])

    # Native code is left to the programs that ask for it, so that a library needs no vendor's toolkit.
    checks = [unit.spirv for unit in gathered.own] if reachable_archs(ctx, "", ["spirv64"], "") else []
    return [
        cc_common.merge_cc_infos(direct_cc_infos = [CcInfo(compilation_context = gathered.context)], cc_infos = [dep[CcInfo] for dep in ctx.attr.deps]),
        DefaultInfo(files = depset(checks), runfiles = runfiles(ctx, ctx.attr.deps)),
        gathered.info,
    ]

opencl_library = rule(
    implementation = _opencl_library_impl,
    doc = "OpenCL functions, kernels and headers, which each `opencl_program` above it links in. " +
          "Building it alone checks its sources for `spirv64`. A C++ rule may depend on it for its headers.",
    attrs = UNIT_ATTRS | HEADER_ATTRS | {
        "_compiler": attr.label(default = "//rules/private/opencl:source", providers = [OpenCLToolsInfo]),
    },
    fragments = ["cpp"],
    provides = [CcInfo, OpenCLInfo],
    toolchains = use_cc_toolchain(),
)
