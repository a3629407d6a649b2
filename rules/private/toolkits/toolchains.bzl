"""The rules that describe a toolkit to Bazel's toolchain resolution."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

def _tool(doc):
    return attr.label(doc = doc, allow_single_file = True, mandatory = True)

def _files(doc):
    return attr.label_list(doc = doc, allow_files = True)

_VERSION = attr.string(doc = "The toolkit's version, as numbers with dots between them.", mandatory = True)
_NEUTRAL_LIBRARIES = attr.label_keyed_string_dict(
    doc = "From a header-only library to the neutral name in `//rules/libs` that it serves.",
    providers = [CcInfo],
)

def _toolkit(ctx, **fields):
    return [platform_common.ToolchainInfo(version = tuple([int(part) for part in ctx.attr.version.split(".")]), **fields)]

def _neutral_libraries(ctx):
    return {name: library[CcInfo].compilation_context for library, name in ctx.attr.neutral_libraries.items()}

def _cuda_toolkit_impl(ctx):
    return _toolkit(
        ctx,
        root = ctx.file.nvcc.dirname.rpartition("/")[0],
        version_header = ctx.file.version_header,
        nvcc = ctx.file.nvcc,
        nvcc_files = depset([ctx.file.nvcc] + ctx.files.nvcc_files + ctx.files.libdevice),
        libdevice = depset(ctx.files.libdevice),
        libnvvm = depset(ctx.files.libnvvm),
        ptxas = ctx.file.ptxas,
        fatbinary = ctx.file.fatbinary,
        nvlink = ctx.file.nvlink,
        link_stub = ctx.attr.link_stub[CcInfo].compilation_context,
        device_runtime = ctx.file.device_runtime,
        neutral_libraries = _neutral_libraries(ctx),
    )

cuda_toolkit = rule(
    implementation = _cuda_toolkit_impl,
    doc = "NVIDIA's compiler and link tools.",
    attrs = {
        "device_runtime": _tool("libcudadevrt.a, which kernels that launch kernels need."),
        "fatbinary": _tool("The tool that packs images."),
        "libdevice": _files("The device math library."),
        "libnvvm": _files("The library that nvlink loads for link-time optimization."),
        "link_stub": attr.label(doc = "link.stub and the headers that it includes.", providers = [CcInfo], mandatory = True),
        "neutral_libraries": _NEUTRAL_LIBRARIES,
        "nvcc": _tool("The compiler driver, in the toolkit's bin folder."),
        "nvcc_files": _files("What nvcc reads and runs to make PTX or a host object."),
        "nvlink": _tool("The device linker."),
        "ptxas": _tool("The tool that turns PTX into machine code."),
        "version": _VERSION,
        "version_header": _tool("cuda.h, in which clang reads the version."),
    },
)

def _rocm_toolkit_impl(ctx):
    return _toolkit(
        ctx,
        root = ctx.file.version_file.path.removesuffix("/share/hip/version"),
        version_file = ctx.file.version_file,
        device_libraries = depset(ctx.files.device_libraries),
        neutral_libraries = _neutral_libraries(ctx),
    )

rocm_toolkit = rule(
    implementation = _rocm_toolkit_impl,
    doc = "What clang needs of ROCm.",
    attrs = {
        "device_libraries": _files("The bitcode in amdgcn/bitcode."),
        "neutral_libraries": _NEUTRAL_LIBRARIES,
        "version": _VERSION,
        "version_file": _tool("share/hip/version, by which clang knows a ROCm folder."),
    },
)

def _llvm_toolkit_impl(ctx):
    shared_libraries = depset(ctx.files.shared_libraries)
    return _toolkit(
        ctx,
        clang = ctx.file.clang,
        lld = ctx.file.lld,
        shared_libraries = shared_libraries,
        builtin_headers = depset(ctx.files.builtin_headers),
    )

llvm_toolkit = rule(
    implementation = _llvm_toolkit_impl,
    doc = "clang and its companions.",
    attrs = {
        "builtin_headers": _files("The headers in clang's resource folder."),
        "clang": _tool("The compiler."),
        "lld": _tool("ld.lld, the AMD device linker."),
        "shared_libraries": _files("What the tools load when they start."),
        "version": _VERSION,
    },
)

def _resolved_toolkit(toolchain_type):
    return rule(
        implementation = lambda ctx: [ctx.toolchains[toolchain_type]],
        doc = "Gives the resolved toolkit as a dependency. Bazel fetches every toolchain that a rule declares, " +
              "even an optional one, while a dependency can be chosen for each target.",
        toolchains = [toolchain_type],
    )

resolved_cuda_toolkit = _resolved_toolkit(Label("//rules:cuda_toolchain_type"))
resolved_llvm_toolkit = _resolved_toolkit(Label("//rules:llvm_toolchain_type"))
resolved_rocm_toolkit = _resolved_toolkit(Label("//rules:rocm_toolchain_type"))
