"""Compiles HIP for AMD GPUs with clang."""

load("//rules/private:hip_checks.bzl", "check_runtime_loads")
load("//rules/private:names.bzl", "file_name")
load("//rules/private/actions:embed.bzl", "embed")
load("//rules/private/actions:link.bzl", "link_source")
load("//rules/private/actions:undefined.bzl", "before_packing")
load(":clang.bzl", "back_end", "device_pass_options", "front_end", "host_pass", "plan_passes", "precompile")

# A precompiled header costs about two sources' gain, and 8 MB in a cache.
_FEWEST_TO_PRECOMPILE = 4

# A forced header would be parsed as a part of no source, and the other option splits a pass into steps.
_AGAINST_PRECOMPILING = ("-include", "--include", "-imacros", "-Wp,", "-save-temps", "--save-temps")

_NOT_PRECOMPILED = struct(options = [], inputs = [])

def _wavefront_size(job, processor):
    """Defines the macro that ROCm 6's headers need, and that clang has not defined since version 22."""
    if job.tools.llvm.version[0] < 22 or job.tools.rocm.version[0] > 6:
        return []
    wave32 = processor.startswith("gfx1") and "-mwavefrontsize64" not in job.clang_copts
    return ["-D__AMDGCN_WAVEFRONT_SIZE=" + ("32" if wave32 else "64")]

def _stem(source, arch):
    return "{}.{}".format(source.stem, file_name(arch.name))

def _device_options(job, arch):
    return ["--no-gpu-bundle-output"] + _wavefront_size(job, arch.processor)

def _host_options(job):
    return ["-nogpulib"] + _wavefront_size(job, "")

def _precompile(job, command, passes):
    """Returns a dict from `host`, and from each GPU's name, to the result of `precompile`. It is empty where that would not pay."""
    count = len([source for source in job.sources if source.command.number == command.number])
    forbidden = [option for option in command.flags + job.host_copts + job.clang_copts if option.startswith(_AGAINST_PRECOMPILING)]
    if count < _FEWEST_TO_PRECOMPILE or forbidden or "offload_no_precompiled_headers" in job.features:
        return {}
    stem = "_offload/{}.options/{}.".format(job.ctx.label.name, command.number)
    made = {"host": precompile(job, passes["host"], ["--offload-host-only"] + _host_options(job), [], stem + "host")}
    for arch in job.archs:
        options = device_pass_options(job, arch.name) + _device_options(job, arch)
        made[arch.name] = precompile(job, passes["device"], options, job.tools.rocm.device_libraries.to_list(), stem + file_name(arch.name))
    return made

def _bitcode(job, source, passes, precompiled, arch):
    inputs = job.tools.rocm.device_libraries.to_list() + precompiled.inputs
    return front_end(job, source, passes, _device_options(job, arch) + precompiled.options, inputs, _stem(source, arch), arch.name)

def _image(job, source, arch, bitcode):
    stem = _stem(source, arch)
    options = ["--target=amdgcn-amd-amdhsa", "-mcpu=" + arch.name, "-nogpulib", "-c"]
    if job.rdc:
        # Linked as machine code, a kernel that calls another file would get a dynamic stack and more registers.
        return back_end(job, source, bitcode, options + ["-emit-llvm"], [], job.ctx.actions.declare_file(stem + ".bc"))
    code = back_end(job, source, bitcode, options + ["-mllvm", "-amdgpu-internalize-symbols"], [], job.ctx.actions.declare_file(stem + ".elf"), contraction = "fast-honor-pragmas")
    return link_source(job, source, arch, code)

def compile_hip_with_clang(job):
    """Implements `OffloadCompilerInfo.compile`.

    Args:
      job: the result of `make_job`.

    Returns:
      A struct of `units` and `link_args`.
    """
    ctx, tools = job.ctx, job.tools
    check_runtime_loads(ctx, job.archs)

    # The new driver's host objects leave their registration to a linker wrapper of LLVM's.
    language = ["-x", "hip", "--no-offload-new-driver"]
    options = ["--rocm-path=" + tools.rocm.root] + (["-fgpu-rdc"] if job.rdc else [])
    planned = [plan_passes(job, command, language, options) for command in job.commands]
    precompiled = [_precompile(job, command, passes) for command, passes in zip(job.commands, planned)]
    host_options = _host_options(job) + (["-include", tools.rdc_guard] if job.rdc else [])
    units = []
    for source in job.sources:
        passes, headers = planned[source.command.number], precompiled[source.command.number]
        bitcode = [_bitcode(job, source, passes, headers.get(arch.name, _NOT_PRECOMPILED), arch) for arch in job.archs]
        images = {arch.name: _image(job, source, arch, code) for arch, code in zip(job.archs, bitcode)}
        host = ctx.actions.declare_file(source.stem + ".o")
        for_host = headers.get("host", _NOT_PRECOMPILED)
        objects = [host_pass(job, source, passes, host_options + for_host.options, [tools.rdc_guard] + for_host.inputs, host)]
        if not job.rdc:
            objects.append(embed(ctx, job.linker, images, ctx.actions.declare_file(source.stem + ".image.o"), ["--cuid", source.id], after = before_packing(job)))
        units.append(struct(images = images, objects = objects, defining = bitcode))
    return struct(units = units, link_args = [])
