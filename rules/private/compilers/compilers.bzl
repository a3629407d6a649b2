"""The rules that join a compiler to its toolkits."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:providers.bzl", "DeviceLinkerInfo", "OffloadCompilerInfo")
load("//rules/private/toolkits/catalogue:catalogue.bzl", "LIBRARIES")
load(":clang_cuda.bzl", "compile_cuda_with_clang")
load(":clang_hip.bzl", "compile_hip_with_clang")
load(":nvcc.bzl", "compile_with_nvcc")

def _toolkit(name):
    return attr.label(default = "//rules/private/toolchains:" + name, providers = [platform_common.ToolchainInfo])

def _header(name):
    return attr.label(default = "//rules/private/compilers:include/" + name, allow_single_file = True)

def _neutral_libraries(ctx):
    libraries = ctx.attr._neutral_libraries[platform_common.ToolchainInfo].libraries
    return {entry["neutral_name"]: libraries[name][CcInfo].compilation_context for name, entry in LIBRARIES.items() if entry["neutral_name"] and name in libraries}

def _nvidia_linker(ctx, cuda):
    device_runtime = ctx.attr._device_runtime[platform_common.ToolchainInfo].device_runtime
    return DeviceLinkerInfo(
        device_runtime = device_runtime,
        link_stub = cuda.link_stub,
        linker = cuda.nvlink,
        linker_files = depset([cuda.nvlink, cuda.ptxas] + ([device_runtime] if device_runtime else []), transitive = [cuda.libnvvm, cuda.libdevice]),
        packer = cuda.fatbinary,
        runtime = "nvidia",
        toolkit = "CUDA {}.{}".format(*cuda.version[:2]),
    )

def amd_linker(llvm):
    """Returns the `DeviceLinkerInfo` of an LLVM toolkit."""
    return DeviceLinkerInfo(
        device_runtime = None,
        link_stub = None,
        linker = llvm.lld,
        linker_files = depset([llvm.lld], transitive = [llvm.shared_libraries]),
        packer = None,
        runtime = "amd",
        toolkit = None,
    )

def _nvcc_impl(ctx):
    cuda = ctx.attr._cuda[platform_common.ToolchainInfo]
    tools = struct(cuda = cuda, external_image = ctx.file._external_image, rdc_guard = ctx.file._rdc_guard, stub_guard = ctx.file._stub_guard)
    return [OffloadCompilerInfo(compile = compile_with_nvcc, linker = _nvidia_linker(ctx, cuda), neutral_libraries = _neutral_libraries(ctx), tools = tools)]

nvcc = rule(
    implementation = _nvcc_impl,
    doc = "nvcc, for CUDA.",
    attrs = {
        "_cuda": _toolkit("cuda"),
        "_device_runtime": _toolkit("cuda_device_runtime"),
        "_external_image": _header("external_image.h"),
        "_neutral_libraries": _toolkit("cuda_neutral_libraries"),
        "_rdc_guard": _header("rdc_guard.h"),
        "_stub_guard": _header("nvcc_stub_guard.h"),
    },
)

def _clang_cuda_impl(ctx):
    cuda, llvm = ctx.attr._cuda[platform_common.ToolchainInfo], ctx.attr._llvm[platform_common.ToolchainInfo]
    placeholder = ctx.actions.declare_file("placeholder.fatbin")
    ctx.actions.write(placeholder, "no image")

    # clang knows a toolkit by its bin, include and libdevice folders.
    toolkit_marks = [cuda.ptxas, cuda.version_header] + cuda.libdevice.to_list()
    tools = struct(
        cuda = cuda,
        cuda_guard = ctx.file._cuda_guard,
        front_end_files = depset(toolkit_marks + [ctx.file._cuda_guard] + ctx.files._missing_headers, transitive = [llvm.builtin_headers]),
        llvm = llvm,
        missing_folder = ctx.files._missing_headers[0].dirname,
        placeholder = placeholder,
        rdc_guard = ctx.file._rdc_guard,
        toolkit_marks = toolkit_marks,
    )
    return [OffloadCompilerInfo(compile = compile_cuda_with_clang, linker = _nvidia_linker(ctx, cuda), neutral_libraries = _neutral_libraries(ctx), tools = tools)]

clang_cuda = rule(
    implementation = _clang_cuda_impl,
    doc = "clang, for CUDA.",
    attrs = {
        "_cuda": _toolkit("cuda"),
        "_device_runtime": _toolkit("cuda_device_runtime"),
        "_cuda_guard": _header("clang_cuda_guard.h"),
        "_llvm": _toolkit("llvm"),
        "_missing_headers": attr.label(default = "//rules/private/compilers:missing_headers"),
        "_neutral_libraries": _toolkit("cuda_neutral_libraries"),
        "_rdc_guard": _header("rdc_guard.h"),
    },
)

def _clang_hip_impl(ctx):
    rocm, llvm = ctx.attr._rocm[platform_common.ToolchainInfo], ctx.attr._llvm[platform_common.ToolchainInfo]
    tools = struct(
        front_end_files = depset([rocm.version_file], transitive = [llvm.builtin_headers]),
        llvm = llvm,
        rdc_guard = ctx.file._rdc_guard,
        rocm = rocm,
    )
    return [OffloadCompilerInfo(compile = compile_hip_with_clang, linker = amd_linker(llvm), neutral_libraries = _neutral_libraries(ctx), tools = tools)]

clang_hip = rule(
    implementation = _clang_hip_impl,
    doc = "clang, for HIP on AMD GPUs.",
    attrs = {
        "_llvm": _toolkit("llvm"),
        "_neutral_libraries": _toolkit("rocm_neutral_libraries"),
        "_rdc_guard": _header("rdc_guard.h"),
        "_rocm": _toolkit("rocm"),
    },
)
