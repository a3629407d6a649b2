"""Compiles OpenMP with clang, for the CPU and for both vendors' GPUs.

The host's front end runs once. Each device's front end reads the target regions from its bitcode, and each half then
goes through a back end of its own.
"""

load("//rules/private:names.bzl", "file_name")
load("//rules/private/actions:linkwrapper.bzl", "linkwrapper_args")
load("//rules/private/actions:ptxas.bzl", "DEVICE_DEBUG", "LINE_INFO")
load("//rules/private/host:coverage.bzl", "clang_coverage")
load(":clang.bzl", "back_end", "device_options", "host_triple", "plan_passes")
load(":common.bzl", "check_cuda_archs", "compiling", "run_compiler")

# clang takes any number, and gives an unknown one the meaning of its default.
_VERSIONS = ["31", "40", "45", "50", "51", "52", "60", "61"]

# Instrumentation needs a runtime that only the host has.
_UNINSTRUMENTED = ["-fno-sanitize=all", "-fno-profile-instr-generate", "-fno-coverage-mapping"]

# glibc's checked forms of printf and memcpy are in no GPU's runtime.
_UNFORTIFIED = ["-U_FORTIFY_SOURCE"]

def _check(job):
    tools = job.tools
    if tools.llvm.version[0] < 21:
        fail("{}: OpenMP needs clang 21 or later, and this is clang {}. Remove offload.llvm to use the pinned one.".format(job.name, tools.llvm.version[0]))
    for option in [flag for command in job.commands for flag in command.flags] + job.host_copts + job.clang_copts:
        if option.startswith("-fopenmp-version=") and option.partition("=")[2] not in _VERSIONS:
            fail("{}: {} names no version of OpenMP. Give one of {}.".format(job.name, option, ", ".join(_VERSIONS)))
    for arch in job.archs:
        runtime = {"amdgpu": tools.amd_runtime, "cubin": tools.nvidia_runtime}.get(arch.kind)
        if runtime and not runtime.file:
            _lacks(job, arch, "{} has no {}".format(tools.origin, runtime.name), "remove offload.llvm to use the pinned toolkit")
        if arch.kind == "amdgpu":
            name = "oclc_isa_version_{}.bc".format(arch.processor.removeprefix("gfx"))
            if name not in [file.basename for file in tools.rocm.device_libraries.to_list()]:
                _lacks(job, arch, "ROCm {}.{} has no {}".format(tools.rocm.version[0], tools.rocm.version[1], name), "choose a newer ROCm with offload.rocm")
        if arch.processor.endswith("f") and arch.kind == "cubin" and tools.llvm.version[0] <= 22:
            _lacks(job, arch, "clang {} has no family architectures".format(tools.llvm.version[0]), "drop the f")
    nvidia = [arch for arch in job.archs if arch.kind == "cubin"]
    if nvidia:
        check_cuda_archs(struct(name = job.name, archs = nvidia, tools = tools))

def _lacks(job, arch, reason, cure):
    fail("{}: there is no OpenMP device runtime for {}: {}. Leave {} out, with only_archs or from the configured architectures, or {}.".format(job.name, arch.name, reason, arch.name, cure))

def _front_end(job, source, shared, options, inputs, stem, half, host_ir = None):
    """Runs through the link wrapper, which keeps inodes out of the kernels' names."""
    ctx, llvm = job.ctx, job.tools.llvm
    output = ctx.actions.declare_file(stem + ".raw.bc")
    wrapper = linkwrapper_args(ctx)
    wrapper.add_all(["--clang", llvm.clang] + (["--host-ir", host_ir] if host_ir else []) + ["--"])
    args = ctx.actions.args()
    args.add_all(options + job.clang_copts + ["-fno-lto", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-c", source.file, "-o", output])
    run_compiler(
        job,
        ctx.executable._linkwrapper,
        ["ompcc", wrapper, shared.args, args],
        depset(
            [source.file, llvm.clang, shared.fitted] + inputs + ([host_ir] if host_ir else []),
            transitive = [llvm.shared_libraries, llvm.builtin_headers, job.headers, job.cc_toolchain.all_files],
        ),
        [output],
        mnemonic = "OffloadDevice" if host_ir else "OffloadHost",
        progress_message = compiling(source, half),
    )
    return output

def _host_object(job, source, bitcode, fitted, coverage):
    """Generates code with the C++ toolchain's flags, where `back_end` would use the device's."""
    llvm = job.tools.llvm
    output = job.ctx.actions.declare_file(source.stem + ".o")
    args = job.ctx.actions.args()
    args.add_all(["--target=" + host_triple(job.ctx), "--no-default-config", "-no-canonical-prefixes", "-ffile-compilation-dir=."])
    args.add(fitted, format = "@%s")

    # The registration reads the object's symbols, so it must be machine code.
    args.add_all(coverage.options + job.clang_copts + ["-Wno-unknown-warning-option", "-Wno-unused-command-line-argument", "-fno-lto"])
    args.add_all(["-c", "-x", "ir", bitcode, "-o", output])
    inputs = depset([bitcode, fitted] + job.ctx.files.additional_compiler_inputs, transitive = [llvm.shared_libraries])
    run_compiler(job, llvm.clang, [args], inputs, [output] + coverage.outputs, mnemonic = "OffloadCodegen", progress_message = "Optimizing %{output}")
    return output

def _cpu_image(job, source, device, stem, arch):
    triple = host_triple(job.ctx)
    bitcode = device(arch, stem, ["-fopenmp-targets=" + triple, "-fPIC"], [])
    return back_end(job, source, bitcode, ["--target=" + triple, "-fPIC", "-c"], [], job.ctx.actions.declare_file(stem + ".o"))

def _amd_image(job, source, device, stem, arch):
    rocm = job.tools.rocm
    bitcode = device(arch, stem, _UNFORTIFIED + ["--offload-arch=" + arch.name, "--rocm-path=" + rocm.root], [rocm.version_file] + rocm.device_libraries.to_list())

    # The device link brings in the runtime, and finishes the optimization.
    options = ["--target=amdgcn-amd-amdhsa", "-mcpu=" + arch.name, "-nogpulib", "-flto=full", "-c"]
    return back_end(job, source, bitcode, options, [], job.ctx.actions.declare_file(stem + ".bc"))

def _nvidia_image(job, source, device, stem, arch):
    cuda = job.tools.cuda
    libdevice = cuda.libdevice.to_list()

    # clang knows a toolkit by these files, and takes the version of PTX from it.
    marks = [cuda.ptxas, cuda.version_header] + libdevice
    options = ["--cuda-path=" + cuda.root, "-Wno-unknown-cuda-version", "-nogpulib"]

    # ptxas refuses to optimize PTX that has more debug information than line directives.
    options += ["-gline-directives-only"] if "offload_line_info" in job.features and "offload_device_debug" not in job.features else []

    # Of the two libraries that -nogpulib leaves out, the runtime must be linked only once, in the device link.
    math = ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", libdevice[0]]
    bitcode = device(arch, stem, _UNFORTIFIED + options + math + ["--offload-arch=" + arch.processor], marks)
    options += ["--target=nvptx64-nvidia-cuda", "-march=" + arch.processor, "-flto=full", "-c"]
    return back_end(job, source, bitcode, options, marks, job.ctx.actions.declare_file(stem + ".bc"))

_IMAGES = {"amdgpu": _amd_image, "cpu": _cpu_image, "cubin": _nvidia_image}

def _plan(job, command):
    cpu = "-fopenmp-targets=" + host_triple(job.ctx)
    devices = {arch.kind: _UNINSTRUMENTED + [cpu if arch.kind == "cpu" else "--offload-arch=" + arch.processor] for arch in reversed(job.archs)}
    return plan_passes(job, command, ["-x", command.language, "-fopenmp"], [], devices)

def _unit(job, source, passes):
    coverage = clang_coverage(job, source)

    # The host half is the same for any architectures, so it names the one that needs no toolkit.
    options = ["-fopenmp-targets=" + host_triple(job.ctx), "--offload-host-only", "-include", job.tools.rdc_guard] + coverage.options
    host_ir = _front_end(job, source, passes["host"], options, [job.tools.rdc_guard], source.stem, "the host")

    def device(arch, stem, options, inputs):
        return _front_end(job, source, passes[arch.kind], ["--offload-device-only"] + device_options(job) + _UNINSTRUMENTED + options, inputs, stem, arch.name, host_ir)

    images = {arch.name: _IMAGES[arch.kind](job, source, device, source.stem + "." + file_name(arch.name), arch) for arch in job.archs}
    return struct(images = images, objects = [_host_object(job, source, host_ir, passes["host"].fitted, coverage)])

def compile_openmp_with_clang(job):
    """Implements `OffloadCompilerInfo.compile`.

    Args:
      job: the result of `make_job`.

    Returns:
      A struct of `units` and `link_args`.
    """
    _check(job)
    planned = [_plan(job, command) for command in job.commands]
    units = [_unit(job, source, planned[source.command.number]) for source in job.sources]

    # NVIDIA's machine code is made in the device link, for all of a program's libraries at once.
    debug = "offload_device_debug" in job.features
    ptxas_options = (DEVICE_DEBUG if debug else LINE_INFO if "offload_line_info" in job.features else []) + job.ptxas_opts
    return struct(units = units, link_args = (["-g"] if debug else []) + ["-Xptxas=" + option for option in ptxas_options])
