"""Compiles CUDA with clang, and NVIDIA's ptxas."""

load("//rules/private:archs.bzl", "virtual_architectures")
load("//rules/private/actions:embed.bzl", "embed")
load("//rules/private/actions:linkwrapper.bzl", "linkwrapper_args", "run_linkwrapper")
load("//rules/private/actions:prelude.bzl", "write_preludes")
load("//rules/private/actions:ptxas.bzl", "DEVICE_DEBUG", "LINE_INFO", "assemble", "fatbin_notes")
load("//rules/private/actions:undefined.bzl", "before_packing")
load(":clang.bzl", "back_end", "front_end", "host_pass", "plan_passes")
load(":common.bzl", "check_cuda_archs", "check_cuda_flags")

_USE_NVCC = "or set --@rules_offload//rules:cuda_compiler=nvcc."

def _check(job):
    check_cuda_archs(job)
    check_cuda_flags(job)
    if job.lto:
        fail("{}: clang cannot make the LTO code that nvlink reads. Turn --@rules_offload//rules:device_lto off, {}".format(job.name, _USE_NVCC))
    for arch in job.archs:
        if arch.virtual.endswith("f") and job.tools.llvm.version[0] <= 22:
            fail("{}: clang {} has no family architectures such as {}. Drop the f, {}".format(job.name, job.tools.llvm.version[0], arch.name, _USE_NVCC))

def _processor(virtual):
    return virtual.replace("compute_", "sm_")

def _compile_device(job, source, passes, pinned, inputs, virtual):
    cuda = job.tools.cuda
    stem = "{}.{}".format(source.stem, virtual)

    # ptxas refuses to optimize PTX that has more debug information than line directives.
    lines = ["-gline-directives-only"] if "offload_line_info" in job.features and "offload_device_debug" not in job.features else []
    bitcode = front_end(job, source, passes, pinned + lines, inputs, stem, _processor(virtual))

    # clang takes the version of PTX from the toolkit.
    options = ["--target=nvptx64-nvidia-cuda", "-march=" + _processor(virtual), "--cuda-path=" + cuda.root, "-nogpulib", "-S"]
    ptx = back_end(job, source, bitcode, options + lines, job.tools.toolkit_marks, job.ctx.actions.declare_file(stem + ".ptx"), contraction = "fast")
    return struct(bitcode = bitcode, ptx = ptx)

def _host(job, source, passes, pinned, inputs, symbol):
    """Compiles around a placeholder and then points the object at the images, so that the compile need not wait for them."""
    ctx, tools = job.ctx, job.tools
    options = ["--offload-arch=" + _processor(virtual_architectures(job.archs)[-1])]
    options += ["-Xclang", "-fcuda-include-gpubinary", "-Xclang", tools.placeholder, '-DOFFLOAD_IMAGE="{}"'.format(symbol)]
    options += pinned + (["-include", tools.rdc_guard] if job.rdc else [])
    empty = ctx.actions.declare_file(source.stem + ".empty.o")
    host_pass(job, source, passes, options, inputs + [tools.placeholder, tools.rdc_guard], empty)

    output = ctx.actions.declare_file(source.stem + ".o")
    args = linkwrapper_args(ctx)
    args.add_all(["--symbol", symbol, "-o", output, empty])
    run_linkwrapper(ctx, "repoint", args, inputs = [empty], outputs = [output], mnemonic = "OffloadInsert", progress_message = "Pointing %{output} at its images")
    return output

def compile_cuda_with_clang(job):
    """Implements `OffloadCompilerInfo.compile`.

    Args:
      job: the result of `make_job`.

    Returns:
      A struct of `units` and `link_args`.
    """
    _check(job)
    tools = job.tools
    options = ["--cuda-path=" + tools.cuda.root, "-Wno-unknown-cuda-version"]
    options += ["-idirafter", tools.missing_folder, "-include", tools.cuda_guard] + (["-fgpu-rdc"] if job.rdc else [])
    if tools.cuda.version >= (13, 2) and tools.llvm.version[0] <= 21:
        options.append("-D_NV_RSQRT_SPECIFIER=")  # clang skips the header that defines it
    planned = [plan_passes(job, command, ["-x", "cuda", "--no-offload-new-driver"], options) for command in job.commands]
    debug = "offload_device_debug" in job.features
    ptxas_options = (DEVICE_DEBUG if debug else LINE_INFO if "offload_line_info" in job.features else []) + job.ptxas_opts
    preludes = write_preludes(job, job.clang_copts)

    units = []
    for source in job.sources:
        passes = planned[source.command.number]
        pinned, inputs = ["-include", preludes[source.id]], [preludes[source.id]]
        code = {virtual: _compile_device(job, source, passes, pinned, inputs, virtual) for virtual in virtual_architectures(job.archs)}
        images = assemble(job, source, {virtual: made.ptx for virtual, made in code.items()}, ptxas_options)
        symbol = "offload_image_" + source.id
        notes = fatbin_notes(source, ptxas_options)
        packed = embed(job.ctx, job.linker, images, job.ctx.actions.declare_file(source.stem + ".image.o"), ["--symbol", symbol], job.rdc, notes, before_packing(job))
        objects = [_host(job, source, passes, pinned, inputs, symbol), packed]
        units.append(struct(images = images, notes = notes, objects = objects, defining = [made.bitcode for made in code.values()]))
    return struct(units = units, link_args = ["-g"] if debug else [])
