"""The rule that joins clang's OpenMP to its runtimes, and to the toolkits of the configured GPUs."""

load("@rules_cc//cc:action_names.bzl", "ACTION_NAMES")
load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//rules/private:cc.bzl", "compile_command", "configure_cc")
load("//rules/private:languages.bzl", "ARCH_ATTRS", "reachable_archs")
load("//rules/private:providers.bzl", "DeviceLinkerInfo", "OffloadCompilerInfo")
load("//rules/private/actions:linkwrapper.bzl", "LINKWRAPPER_ATTRS", "host_cpu")
load("//rules/private/toolkits/catalogue:catalogue.bzl", "LIBRARIES")
load(":clang.bzl", "cross_gcc")
load(":clang_openmp.bzl", "compile_openmp_with_clang")
load(":openmp_libc.bzl", "libc_archives")

# The C++ toolchain's options that say where its C and C++ libraries are.
_LIBRARY_OPTIONS = ("--gcc-install-dir=", "--gcc-toolchain=", "--sysroot=", "-stdlib=")
_LINK_OPTIONS = ("-B", "-L", "-static-libgcc")

def _kind_linker(linker, files, transitive = [], device_runtime = None, libc = (), options = []):
    return struct(
        device_runtime = device_runtime,
        libc = libc,
        linker = linker,
        linker_files = depset([linker] + files + ([device_runtime] if device_runtime else []), transitive = transitive),
        options = tuple(options),
    )

def _cpu_linker(ctx, llvm, host_runtimes):
    """clang runs lld with the toolchain's libraries, and with the runtimes that the program has loaded."""
    cc = configure_cc(ctx)
    options = ["--target={}-unknown-linux-gnu".format(host_cpu(ctx)), "--no-default-config", "-no-canonical-prefixes", "--ld-path=" + llvm.lld.path]
    options += cross_gcc(ctx, cc["cc_toolchain"]) + [flag for flag in compile_command(ctx, cc, []).flags if flag.startswith(_LIBRARY_OPTIONS)]
    link_flags = cc_common.get_memory_inefficient_command_line(
        action_name = ACTION_NAMES.cpp_link_dynamic_library,
        feature_configuration = cc["feature_configuration"],
        variables = cc_common.create_link_variables(is_linking_dynamic_library = True, **cc),
    )
    options += [flag for flag in link_flags if flag.startswith(_LINK_OPTIONS) and flag not in ["-B", "-L"]]
    options += ["-Wl,--as-needed," + file.path for file in host_runtimes]
    return _kind_linker(llvm.clang, [llvm.lld] + host_runtimes, [llvm.shared_libraries, cc["cc_toolchain"].all_files], options = ["--linker-arg=" + option for option in options])

def _nvidia_linker(llvm, cuda, runtime, libc):
    """The link joins the bitcode with the runtime, and compiles it, before nvlink runs."""
    options = ["--clang", llvm.clang.path, "--ptxas", cuda.ptxas.path, "--device-runtime", runtime.path]
    return _kind_linker(cuda.nvlink, [llvm.clang, runtime, cuda.ptxas, cuda.version_header], [llvm.shared_libraries, cuda.libdevice], libc = libc, options = options)

def _openmp_compiler_impl(ctx):
    llvm, runtimes = ctx.attr._llvm[platform_common.ToolchainInfo], ctx.attr._runtimes[platform_common.ToolchainInfo].openmp
    cuda, rocm = [toolkit[platform_common.ToolchainInfo] if toolkit else None for toolkit in [ctx.attr.cuda, ctx.attr.rocm]]
    amd_runtime, nvidia_runtime = [struct(name = name, file = runtimes.device.get(name)) for name in ["libompdevice.a", "libomptarget-nvptx.bc"]]
    archs = reachable_archs(ctx, "openmp", [], "")
    amd_libc, nvidia_libc = [libc_archives(ctx, llvm, ctx.files._libc, kind, archs) for kind in ["amdgpu", "cubin"]]
    linker = DeviceLinkerInfo(
        by_kind = struct(
            amdgpu = _kind_linker(llvm.lld, [llvm.clang], [llvm.shared_libraries], device_runtime = amd_runtime.file, libc = amd_libc, options = ["--clang", llvm.clang.path]),
            cpu = _cpu_linker(ctx, llvm, runtimes.host),
            cubin = _nvidia_linker(llvm, cuda, nvidia_runtime.file, nvidia_libc) if cuda and nvidia_runtime.file else None,
        ),
        device_runtime = None,
        link_stub = cc_common.create_compilation_context(),
        linker = None,
        linker_files = depset(),
        packer = None,
        runtime = "openmp",
        toolkit = None,
    )
    tools = struct(amd_runtime = amd_runtime, cuda = cuda, llvm = llvm, nvidia_runtime = nvidia_runtime, origin = runtimes.origin, rdc_guard = ctx.file._rdc_guard, rocm = rocm)

    # A CUDA or HIP library below may use Thrust, which means nothing to OpenMP.
    neutral_libraries = {library["neutral_name"]: linker.link_stub for library in LIBRARIES.values()}
    return [OffloadCompilerInfo(compile = compile_openmp_with_clang, linker = linker, neutral_libraries = neutral_libraries, tools = tools)]

openmp_compiler = rule(
    implementation = _openmp_compiler_impl,
    doc = "clang, for OpenMP.",
    attrs = LINKWRAPPER_ATTRS | ARCH_ATTRS | {
        "cuda": attr.label(doc = "The CUDA toolkit, if a configured architecture needs it.", providers = [platform_common.ToolchainInfo]),
        "rocm": attr.label(doc = "The ROCm toolkit, likewise.", providers = [platform_common.ToolchainInfo]),
        "_libc": attr.label_list(default = ["//rules/private/compilers:device/" + name for name in ["host_print.h", "openmp_libc.c"]], allow_files = True),
        "_llvm": attr.label(default = "//rules/private/toolchains:llvm"),
        "_rdc_guard": attr.label(default = "//rules/private/compilers:include/rdc_guard.h", allow_single_file = True),
        "_runtimes": attr.label(default = "//rules/private/toolchains:openmp_files"),
    },
    fragments = ["cpp"],
    toolchains = use_cc_toolchain(),
)
