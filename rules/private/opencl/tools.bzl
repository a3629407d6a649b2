"""Gathers the tools that compile OpenCL."""

load(":compile.bzl", "SPIRV", "compile_unit", "ptx_back_end")

OpenCLToolsInfo = provider(
    doc = "What the OpenCL actions read and run.",
    fields = {
        "base_header": "The header that clang includes before every source.",
        "declarations": "The header that names every built-in function.",
        "libclc": "The built-in functions for PTX, or None if no PTX is to be made.",
        "llvm": "The LLVM toolkit.",
        "ptx_builtins": "The built-in functions for PTX that outrank libclc's.",
        "rocm": "The ROCm toolkit, or None if no AMD code is to be made.",
        "spirv_builtins": "The built-in functions that clang cannot turn into SPIR-V by itself.",
    },
)

def _opencl_compiler_impl(ctx):
    llvm = ctx.attr._llvm[platform_common.ToolchainInfo]
    headers = {file.basename: file for file in llvm.builtin_headers.to_list()}
    front_end = {"base_header": headers["opencl-c-base.h"], "llvm": llvm}

    def builtins(file, back_end):
        return compile_unit(ctx, struct(**front_end), struct(context = None, file = file, inputs = (), options = ()), "CL1.2", back_end, ctx.label.name)

    return [OpenCLToolsInfo(
        declarations = headers["opencl-c.h"],
        libclc = ctx.files.libclc[0] if ctx.attr.libclc else None,
        ptx_builtins = builtins(ctx.file._ptx_builtins, ptx_back_end("compute_50")),
        rocm = ctx.attr.rocm[0][platform_common.ToolchainInfo] if ctx.attr.rocm else None,
        spirv_builtins = builtins(ctx.file._spirv_builtins, SPIRV),
        **front_end
    )]

opencl_compiler = rule(
    implementation = _opencl_compiler_impl,
    doc = "clang, for OpenCL.",
    attrs = {
        "libclc": attr.label_list(doc = "libclc's bitcode for 64-bit PTX, or nothing.", allow_files = [".bc"]),
        "rocm": attr.label_list(doc = "The ROCm toolkit, or nothing.", providers = [platform_common.ToolchainInfo]),
        "_llvm": attr.label(default = "//rules/private/toolchains:llvm", providers = [platform_common.ToolchainInfo]),
        "_ptx_builtins": attr.label(default = "//rules/private/opencl:ptx_builtins.cl", allow_single_file = True),
        "_spirv_builtins": attr.label(default = "//rules/private/opencl:spirv_builtins.cl", allow_single_file = True),
    },
)
