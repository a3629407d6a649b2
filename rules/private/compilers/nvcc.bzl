"""Compiles CUDA with nvcc: a front end for each virtual architecture, ptxas for each GPU, and a host pass."""

load("//rules/private:targets.bzl", "virtual_architectures")
load("//rules/private/actions:embed.bzl", "embed")
load("//rules/private/actions:linkwrapper.bzl", "host_cpu")
load("//rules/private/actions:prelude.bzl", "write_preludes")
load("//rules/private/actions:ptxas.bzl", "DEVICE_DEBUG", "LINE_INFO", "assemble", "fatbin_notes")
load("//rules/private/actions:undefined.bzl", "before_packing")
load("//rules/private/host:coverage.bzl", "toolchain_coverage")
load(":common.bzl", "add_include_folders", "check_cuda_flags", "check_cuda_targets", "compiling", "run_compiler")
load(":host_abi.bzl", "nvcc_types")
load(":nvcc_options.bzl", "device_arithmetic", "is_plain_define", "quote_for_gcc", "read_nvcc_options", "translate_flags")

_FEATURES = {
    "cuda_extended_lambda": "--extended-lambda",
    "cuda_relaxed_constexpr": "--expt-relaxed-constexpr",
    "offload_device_debug": "-G",
    "offload_fast_math": "--use_fast_math",
    "offload_line_info": "-lineinfo",
}

# Without RDC nvcc only warns that it takes an `extern __device__` variable for a new, static one.
_EXTERN_AS_STATIC = "20044"

# nvcc runs its steps through a shell, with paths in double quotes and lists split at commas.
_UNSAFE_IN_PATHS = "$`\"\\,"

def _check_paths(job):
    for source in job.sources:
        unsafe = [character for character in _UNSAFE_IN_PATHS.elems() if character in source.file.path]
        if unsafe:
            fail("{}: nvcc cannot compile {}, whose path has a {}. Rename the file.".format(job.name, source.file.short_path, unsafe[0]))
    label = job.ctx.label
    if [character for character in (_UNSAFE_IN_PATHS + " '();&|<>*?").elems() if character in label.package + label.name]:
        fail("{}: nvcc cannot write to a folder of this name. Keep spaces, commas and shell punctuation out of the label.".format(job.name))

def _flag_args(job, compiler, flags, options):
    """Returns two `Args` that give nvcc the C++ toolchain's flags, the include folders and the macros."""
    translated = translate_flags(flags)
    if translated.standard == None and not options.standard:
        fail("{}: nvcc supports C++ up to C++20. Add \"-std=c++20\" to its copts, or set --@rules_offload//rules:cuda_compiler=clang.".format(job.name))
    undefined = translated.undefined

    direct = job.ctx.actions.args()
    direct.add_all(["-x", "cu", "-ccbin", compiler, "--diag-error", _EXTERN_AS_STATIC])
    direct.add_all(["-std", translated.standard] if translated.standard and not options.standard else [])
    direct.add_all(["-rdc=true"] if job.rdc else [])
    direct.add_all(job.context.defines, map_each = lambda define: "-D" + define if is_plain_define(define, undefined) else None, allow_closure = True)
    direct.add_all(translated.direct + nvcc_types(host_cpu(job.ctx), flags))
    direct.add_all(options.given)

    # A response file takes any text past nvcc's shell unchanged.
    host = job.ctx.actions.args()
    host.use_param_file("-Xcompiler=@%s", use_always = True)
    host.set_param_file_format("multiline")
    add_include_folders(host, job.context, job.toolkit_folders, quote_for_gcc)
    host.add_all(job.context.defines, map_each = lambda define: None if is_plain_define(define, undefined) else quote_for_gcc("-D" + define), allow_closure = True)
    host.add_all([flag for flag in translated.host if not (options.standard and flag.startswith("-std="))], map_each = quote_for_gcc)
    return [direct, host]

def _run(job, source, prelude, shared_args, pass_args, outputs, inputs, **kwargs):
    cuda = job.tools.cuda
    args = job.ctx.actions.args()

    # nvcc's generated names depend on the source's absolute path, and for some sources on the process ID.
    # Before it had a seed, only the prelude's definition keeps the second out.
    args.add_all(["--frandom-seed=" + source.id] if cuda.version >= (12, 9) else [])
    args.add("-Xcudafe", source.id, format = "--orig_src_path_name=%s")
    args.add_all(["-objtemp", "-include", prelude] + pass_args + [source.file, "-o", outputs[0]])
    inputs = depset([source.file, prelude] + inputs, transitive = [job.headers, cuda.nvcc_files, job.cc_toolchain.all_files])
    run_compiler(job, cuda.nvcc, shared_args + [args], inputs, outputs, **kwargs)
    return outputs[0]

def _front_end(job, source, prelude, shared_args, virtual, extension):
    output = job.ctx.actions.declare_file("{}.{}.{}".format(source.stem, virtual, extension))
    code = ["-arch", virtual, "-ptx"] if extension == "ptx" else ["-arch", virtual.replace("compute_", "sm_"), "-dlto", "-ltoir"]

    # From CUDA 13 on, nvcc has ptxas check the PTX.
    checker = [job.tools.cuda.ptxas] if job.tools.cuda.version[0] >= 13 else []
    return _run(job, source, prelude, shared_args, code, [output], checker, mnemonic = "OffloadDevice", progress_message = compiling(source, virtual))

def _images(job, source, prelude, shared_args, ptxas_options):
    if job.lto:
        extensions = {target.name: (target.virtual, "ptx" if target.kind == "ptx" else "ltoir") for target in job.targets}
        made = {key: _front_end(job, source, prelude, shared_args, *key) for key in {key: None for key in extensions.values()}}
        return {name: made[key] for name, key in extensions.items()}
    ptx = {virtual: _front_end(job, source, prelude, shared_args, virtual, "ptx") for virtual in virtual_architectures(job.targets)}
    return assemble(job, source, ptx, ptxas_options)

def _host(job, source, prelude, shared_args, symbol):
    cuda, tools = job.tools.cuda, job.tools

    # The launch stubs come from the device front end, and below the highest architecture guarded kernels would have none.
    args = ["-arch", virtual_architectures(job.targets)[-1], "-fdevice-syntax-only", "-c"]
    args += ["-Xcicc", "--include_file_name=" + tools.external_image.path, "-Xcompiler", "-DOFFLOAD_IMAGE=" + symbol]
    args += ["-Xcompiler", "-idirafter."]  # for that header: only the root module's targets search the top folder
    args += ["-include", tools.stub_guard] + (["-include", tools.rdc_guard] if job.rdc else [])
    inputs = [cuda.ptxas, cuda.fatbinary, tools.external_image, tools.rdc_guard, tools.stub_guard]
    args += ["-Xcompiler=" + option for option in toolchain_coverage(source)]
    outputs = [job.ctx.actions.declare_file(source.stem + ".o")] + ([source.gcno] if source.gcno else [])
    return _run(job, source, prelude, shared_args, args, outputs, inputs, mnemonic = "OffloadHost", progress_message = compiling(source, "the host"))

def _plan(job, command, own):
    """Works out what the passes over all sources with one command share."""
    given = device_arithmetic(command.flags, own) + own
    read = read_nvcc_options(given)
    if read.error:
        fail("nvcc_copts of {}: {}.".format(job.name, read.error))
    options = struct(given = given, standard = read.standard)
    device_args = _flag_args(job, command.compiler, command.flags, options)
    return struct(
        debug = read.debug,
        device_args = device_args,
        host_args = _flag_args(job, command.compiler, command.flags + job.host_copts, options) if job.host_copts else device_args,
        ptxas_options = (DEVICE_DEBUG if read.debug else LINE_INFO if read.line_info else []) + read.ptxas + job.ptxas_opts,
    )

def compile_with_nvcc(job):
    """Implements `OffloadCompilerInfo.compile`.

    Args:
      job: the result of `make_job`.

    Returns:
      A struct of `units` and `link_args`.
    """
    check_cuda_targets(job)
    check_cuda_flags(job)
    _check_paths(job)
    given = [option for feature, option in _FEATURES.items() if feature in job.features] + job.nvcc_copts
    planned = [_plan(job, command, given) for command in job.commands]
    preludes = write_preludes(job, given)

    units = []
    for source in job.sources:
        plan, symbol = planned[source.command.number], "offload_image_" + source.id
        images = _images(job, source, preludes[source.id], plan.device_args, plan.ptxas_options)
        packed = job.ctx.actions.declare_file(source.stem + ".image.o")
        notes = fatbin_notes(source, plan.ptxas_options)
        embed(job.ctx, job.linker, images, packed, ["--symbol", symbol], job.rdc, notes, before_packing(job))
        host = _host(job, source, preludes[source.id], plan.host_args, symbol)

        # Without RDC an unused device function is dropped, but the host object keeps a function of its name.
        units.append(struct(images = images, notes = notes, objects = [host, packed], defining = [host, images.values()[0]]))

    # With LTO, ptxas runs inside the link.
    link_args = ["-nvvmpath={}/nvvm".format(job.tools.cuda.root)] + ["-Xptxas=" + option for plan in planned for option in plan.ptxas_options] if job.lto else []
    return struct(units = units, link_args = link_args + (["-g"] if planned[0].debug else []))
