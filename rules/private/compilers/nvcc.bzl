"""Compiles CUDA with nvcc: a front end for each virtual architecture, ptxas for each GPU, and a host pass."""

load("//rules/private:archs.bzl", "virtual_architectures")
load("//rules/private/actions:embed.bzl", "embed")
load("//rules/private/actions:linkwrapper.bzl", "host_cpu", "linkwrapper_args")
load("//rules/private/actions:prelude.bzl", "write_preludes")
load("//rules/private/actions:ptxas.bzl", "DEVICE_DEBUG", "LINE_INFO", "assemble", "fatbin_notes")
load("//rules/private/actions:undefined.bzl", "before_packing")
load("//rules/private/host:coverage.bzl", "toolchain_coverage")
load(":common.bzl", "add_include_folders", "check_cuda_archs", "check_cuda_flags", "compiling", "run_compiler")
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

def _source_args(job, source, prelude, pass_args, output):
    args = job.ctx.actions.args()

    # nvcc's generated names depend on the source's absolute path, and for some sources on the process ID.
    # Before it had a seed, only the prelude's definition keeps the second out.
    args.add_all(["--frandom-seed=" + source.id] if job.tools.cuda.version >= (12, 9) else [])
    args.add("-Xcudafe", source.id, format = "--orig_src_path_name=%s")
    args.add_all(["-objtemp", "-include", prelude] + pass_args + [source.file, "-o", output])
    return args

def _inputs(job, files):
    return depset(files, transitive = [job.headers, job.tools.cuda.nvcc_files, job.cc_toolchain.all_files])

def _front_end(job, source, prelude, shared_args, virtual, extension, for_host = False):
    """Returns the `code`, and the `stubs` that launch and register its kernels. Each front end writes those, so that none runs again when another becomes the highest."""
    cuda = job.tools.cuda
    code, stubs = [job.ctx.actions.declare_file("{}.{}.{}{}".format(source.stem, "host" if for_host else virtual, extension, ending)) for ending in ["", ".stub.c"]]
    options = ["-arch", virtual, "-ptx"] if extension == "ptx" else ["-arch", virtual.replace("compute_", "sm_"), "-dlto", "-ltoir"]
    options += ["-Xcicc", "--stub_file_name=" + stubs.path, "-Xcicc", "--include_file_name=" + job.tools.external_image.path]
    options += ["-fdevice-syntax-only"] if for_host else []

    # From CUDA 13 on, nvcc has ptxas check the PTX.
    inputs = _inputs(job, [source.file, prelude] + ([cuda.ptxas] if cuda.version[0] >= 13 else []))
    arguments = shared_args + [_source_args(job, source, prelude, options, code)]
    run_compiler(job, cuda.nvcc, arguments, inputs, [code, stubs], mnemonic = "OffloadStubs" if for_host else "OffloadDevice", progress_message = compiling(source, virtual))
    return struct(code = code, stubs = stubs)

def _device(job, source, prelude, shared_args, ptxas_options):
    """Returns the `images`, and the `stubs` of the highest architecture. Below it, guarded kernels would have none."""
    kinds = {arch.name: (arch.virtual, "ltoir" if job.lto and arch.kind != "ptx" else "ptx") for arch in job.archs}
    made = {kind: _front_end(job, source, prelude, shared_args, *kind) for kind in {kind: None for kind in kinds.values()}}
    by_virtual = {virtual: made[(virtual, extension)] for virtual, extension in made}
    if job.lto:
        images = {name: made[kind].code for name, kind in kinds.items()}
    else:
        images = assemble(job, source, {virtual: files.code for virtual, files in by_virtual.items()}, ptxas_options)
    return struct(images = images, stubs = by_virtual[virtual_architectures(job.archs)[-1]].stubs)

def _host(job, source, prelude, shared_args, stubs, symbol):
    tools, highest = job.tools, virtual_architectures(job.archs)[-1]
    if job.host_copts:
        # They may change what the host declares, and the stubs must compile beside that.
        stubs = _front_end(job, source, prelude, shared_args, highest, "ptx", for_host = True).stubs
    options = ["-arch", highest, "-c", "-Xcompiler", "-DOFFLOAD_IMAGE=" + symbol]
    options += ["-Xcompiler", "-idirafter."]  # for the stubs and what they include: only the root module's targets search the top folder
    options += ["-include", tools.stub_guard] + (["-include", tools.rdc_guard] if job.rdc else [])
    options += ["-Xcompiler=" + option for option in toolchain_coverage(source)]
    output = job.ctx.actions.declare_file(source.stem + ".o")
    wrapper = linkwrapper_args(job.ctx)
    wrapper.add_all(["--nvcc", tools.cuda.nvcc, "--stubs", stubs, "--"])
    run_compiler(
        job,
        job.ctx.executable._linkwrapper,
        ["nvcc-host", wrapper] + shared_args + [_source_args(job, source, prelude, options, output)],
        _inputs(job, [source.file, prelude, stubs, tools.external_image, tools.rdc_guard, tools.stub_guard]),
        [output] + ([source.gcno] if source.gcno else []),
        mnemonic = "OffloadHost",
        progress_message = compiling(source, "the host"),
    )
    return output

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
    check_cuda_archs(job)
    check_cuda_flags(job)
    _check_paths(job)
    given = [option for feature, option in _FEATURES.items() if feature in job.features] + job.nvcc_copts
    planned = [_plan(job, command, given) for command in job.commands]
    preludes = write_preludes(job, given)

    units = []
    for source in job.sources:
        plan, symbol = planned[source.command.number], "offload_image_" + source.id
        device = _device(job, source, preludes[source.id], plan.device_args, plan.ptxas_options)
        images = device.images
        packed = job.ctx.actions.declare_file(source.stem + ".image.o")
        notes = fatbin_notes(source, plan.ptxas_options)
        embed(job.ctx, job.linker, images, packed, ["--symbol", symbol], job.rdc, notes, before_packing(job))
        host = _host(job, source, preludes[source.id], plan.host_args, device.stubs, symbol)

        # Without RDC an unused device function is dropped, but the host object keeps a function of its name.
        units.append(struct(images = images, notes = notes, objects = [host, packed], defining = [host, images.values()[0]]))

    # With LTO, ptxas runs inside the link.
    link_args = ["-nvvmpath={}/nvvm".format(job.tools.cuda.root)] + ["-Xptxas=" + option for plan in planned for option in plan.ptxas_options] if job.lto else []
    return struct(units = units, link_args = link_args + (["-g"] if planned[0].debug else []))
