"""What clang's offload languages share.

A device compile has two actions. The front end stops at unoptimized bitcode, which an edit to host
code leaves unchanged, so that the optimizer and the code generator are then cache hits.
"""

load("//rules/private/actions:fit.bzl", "fit_options")
load("//rules/private/actions:linkwrapper.bzl", "host_cpu")
load("//rules/private/host:coverage.bzl", "clang_coverage")
load(":common.bzl", "compiling", "run_compiler")
load(":host_abi.bzl", "clang_long_double", "clang_types", "gcc_installation")

_ALWAYS = ["--no-default-config", "-no-canonical-prefixes", "-ffile-compilation-dir=.", "-Wno-unused-command-line-argument"]

# The C++ toolchain's flags that govern the code generator, or that modules must agree on to be joined.
_ALSO_FOR_THE_BACK_END = ("-ffp-contract=", "-ffast-math", "-fno-fast-math", "-fshort-wchar", "-fno-short-wchar", "-mcode-object-version=")

def _run(job, arguments, inputs, transitive, outputs, **kwargs):
    llvm = job.tools.llvm
    run_compiler(job, llvm.clang, arguments, depset(inputs, transitive = [llvm.shared_libraries] + transitive), outputs, **kwargs)
    return outputs[0]

def host_triple(ctx):
    """Returns clang's name for the machine that the program runs on."""
    return host_cpu(ctx) + "-unknown-linux-gnu"

def cross_gcc(ctx, cc_toolchain):
    """Returns the options with which clang finds the C library and the start-up files of a GCC for aarch64."""
    return gcc_installation(cc_toolchain.built_in_include_directories) if host_cpu(ctx) == "aarch64" else []

def _pass(job, language_options, fitted):
    args = job.ctx.actions.args()
    args.add_all(["--target=" + host_triple(job.ctx)] + _ALWAYS + language_options + clang_types(host_cpu(job.ctx)) + cross_gcc(job.ctx, job.cc_toolchain))

    # Left alone, clang would take the newest libstdc++ on the machine, and not the toolchain's.
    args.add_all([folder for folder in job.cc_toolchain.built_in_include_directories if "/c++/" in folder + "/"], before_each = "-stdlib++-isystem")
    args.add(fitted, format = "@%s")
    args.add("-Wno-unknown-warning-option")
    return struct(args = args, fitted = fitted)

def plan_passes(job, command, language, options, devices = {"device": []}):
    """Works out what the passes over all sources with one command share.

    Args:
      job: the result of `make_job`.
      command: one of its commands.
      language: the options that choose the language.
      options: further ones for each pass, such as those that name the toolkit.
      devices: a dict from each kind of device to the options that choose one of that kind.

    Returns:
      A dict from `host`, and from each kind of device, to a struct of `args` and of the `fitted` options, a file that they name.
    """
    trial = ["--target=" + host_triple(job.ctx), "-nogpuinc", "-nogpulib"] + _ALWAYS + language
    modes = {"host": trial + ["--offload-host-only"]} | {kind: trial + ["--offload-device-only"] + device_options(job) + own for kind, own in devices.items()}
    return {half: _pass(job, language + options, fitted) for half, fitted in fit_options(job, command, modes).items()}

def device_options(job):
    """Returns the options of both device actions, which outrank the C++ toolchain's.

    Args:
      job: the result of `make_job`.

    Returns:
      A list of strings.
    """
    options = ["-O3", "-g0", "-fno-stack-protector", "-Wno-option-ignored"]
    if "offload_fast_math" in job.features:
        options += ["-ffast-math", "-fgpu-flush-denormals-to-zero", "-fgpu-approx-transcendentals"]
    if "offload_device_debug" in job.features:
        return options + ["-O0", "-g", "--cuda-noopt-device-debug"]
    return options + (["-gline-tables-only"] if "offload_line_info" in job.features else [])

def _compile_source(job, source, shared, options, inputs, outputs, **kwargs):
    args = job.ctx.actions.args()
    args.add_all(options + job.clang_copts + ["-c", source.file, "-o", outputs[0]])
    transitive = [job.headers, job.tools.front_end_files, job.cc_toolchain.all_files]
    return _run(job, [shared.args, args], [source.file, shared.fitted] + inputs, transitive, outputs, **kwargs)

def precompile(job, shared, options, inputs, stem):
    """Parses the headers that clang includes before every source, once for all that have the same options.

    Args:
      job: the result of `make_job`.
      shared: one pass of the result of `plan_passes`.
      options: those of the pass that bear on parsing.
      inputs: what those options name.
      stem: the output's name less its suffix.

    Returns:
      A struct of the further `options` and `inputs` with which the pass reads the result.
    """
    output = job.ctx.actions.declare_file(stem + ".pch")
    args = job.ctx.actions.args()
    args.add_all(options + job.clang_copts + ["-S", "-Xclang", "-emit-pch", "-Xclang", "-fno-pch-timestamp", "/dev/null", "-o", output])
    transitive = [job.headers, job.tools.front_end_files, job.cc_toolchain.all_files]
    _run(job, [shared.args, args], [shared.fitted] + inputs, transitive, [output], mnemonic = "OffloadPrecompile", progress_message = "Precompiling %{output}")
    return struct(options = ["-Xclang", "-include-pch", "-Xclang", output], inputs = [output])

def device_pass_options(job, name):
    """Returns the options of the front end over the device half of a CUDA or HIP source, for a GPU as clang spells it."""

    # C++ toolchains keep the frame pointer for the host's profilers. In an AMD kernel it costs registers.
    frames = [] if "offload_device_debug" in job.features else ["-fomit-frame-pointer"]
    return ["--offload-device-only", "--offload-arch=" + name] + device_options(job) + frames + clang_long_double(host_cpu(job.ctx), job.features)

def host_pass(job, source, passes, options, inputs, output):
    """Compiles the host half of a CUDA or HIP source.

    Args:
      job: the result of `make_job`.
      source: one of its sources.
      passes: the result of `plan_passes`.
      options: the language's own.
      inputs: what those options name.
      output: the object to make.

    Returns:
      `output`.
    """
    coverage = clang_coverage(job, source)
    options = ["--offload-host-only", "-cuid=" + source.id] + options + coverage.options
    return _compile_source(job, source, passes["host"], options, inputs, [output] + coverage.outputs, mnemonic = "OffloadHost", progress_message = compiling(source, "the host"))

def front_end(job, source, passes, options, inputs, stem, name):
    """Compiles the device half of a CUDA or HIP source to unoptimized bitcode.

    Args:
      job: the result of `make_job`.
      source: one of its sources.
      passes: the result of `plan_passes`.
      options: the language's own.
      inputs: what those options name.
      stem: the output's name less its suffix.
      name: the architecture, as clang spells it.

    Returns:
      The bitcode.
    """
    options = device_pass_options(job, name) + ["-cuid=" + source.id, "-emit-llvm", "-Xclang", "-disable-llvm-passes"] + options
    outputs = [job.ctx.actions.declare_file(stem + ".raw.bc")]
    return _compile_source(job, source, passes["device"], options, inputs, outputs, mnemonic = "OffloadDevice", progress_message = compiling(source, name))

def back_end(job, source, bitcode, options, inputs, output, contraction = None):
    """Optimizes the front end's bitcode, and generates code.

    Args:
      job: the result of `make_job`.
      source: one of its sources.
      bitcode: the result of `front_end`.
      options: those that name the architecture and the kind of output.
      inputs: what those options name.
      output: the file to make.
      contraction: the language's default for `-ffp-contract`, where the code generator is to obey that option.

    Returns:
      `output`.
    """
    args = job.ctx.actions.args()
    code = ["-x", "ir", bitcode]
    if contraction:
        args.add_all(["-ffp-contract=" + contraction, "-Wno-overriding-option"] + [flag for flag in source.command.flags if flag.startswith(_ALSO_FOR_THE_BACK_END)])

        # Given bitcode, clang ignores the options that it counts as part of a language. So the bitcode joins an empty source.
        code = ["-Xclang", "-mlink-bitcode-file", "-Xclang", bitcode, "-x", "c++-cpp-output", "/dev/null"]
    args.add_all(_ALWAYS + device_options(job) + options + job.clang_copts + code + ["-o", output])
    return _run(job, [args], [bitcode] + inputs, [], [output], mnemonic = "OffloadCodegen", progress_message = "Optimizing %{output}")
