"""What clang's offload languages share.

A device compile has two actions. The front end stops at unoptimized bitcode, which an edit to host
code leaves unchanged, so that the optimizer and the code generator are then cache hits.
"""

load("//rules/private/actions:linkwrapper.bzl", "host_cpu")
load(":common.bzl", "add_include_folders", "compiling", "run_compiler")

# Options of GCC toolchains that clang refuses, where it merely warns of others.
_GCC_ONLY = ["-fno-canonical-system-headers", "-fno-var-tracking", "-fno-var-tracking-assignments", "-fno-gnu-unique", "-ffat-lto-objects"]

_ALWAYS = ["--no-default-config", "-no-canonical-prefixes", "-ffile-compilation-dir=.", "-Wno-unused-command-line-argument"]

# The C++ toolchain's flags that govern the code generator, or that modules must agree on to be joined.
_ALSO_FOR_THE_BACK_END = ("-ffp-contract=", "-ffast-math", "-fno-fast-math", "-fshort-wchar", "-fno-short-wchar", "-mcode-object-version=")

def _run(job, arguments, inputs, transitive, output, **kwargs):
    llvm = job.tools.llvm
    run_compiler(job, llvm.clang, arguments, depset(inputs, transitive = [llvm.shared_libraries] + transitive), output, **kwargs)
    return output

def host_triple(ctx):
    """Returns clang's name for the machine that the program runs on."""
    return host_cpu(ctx) + "-unknown-linux-gnu"

def for_clang(flags):
    """Makes the flags of a C++ toolchain, which may be GCC, acceptable to clang."""
    return [flag for flag in flags if flag not in _GCC_ONLY] + ["-Wno-unknown-warning-option"]

def source_args(job, language_options, flags = None):
    """Returns the `Args` of all passes that read a library's sources.

    Args:
      job: the result of `make_job`.
      language_options: the options that choose the language and its toolkit.
      flags: the C++ toolchain's flags, if not those of the job.

    Returns:
      An `Args`.
    """
    args = job.ctx.actions.args()
    args.use_param_file("@%s")
    args.add_all(["--target=" + host_triple(job.ctx)] + _ALWAYS + language_options)

    # Left alone, clang would take the newest libstdc++ on the machine, and not the toolchain's.
    args.add_all([folder for folder in job.cc_toolchain.built_in_include_directories if "/c++/" in folder], before_each = "-stdlib++-isystem")
    args.add_all(job.context.defines, format_each = "-D%s")
    add_include_folders(args, job.context)
    args.add_all(for_clang(flags or job.command.flags))
    return args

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

def compile_source(job, source, shared_args, options, inputs, output, half):
    """Runs one pass over a source.

    Args:
      job: the result of `make_job`.
      source: one of its sources.
      shared_args: the result of `source_args`.
      options: those of this pass.
      inputs: what those options name.
      output: the file to make.
      half: `the host`, or the name of a target.

    Returns:
      `output`.
    """
    args = job.ctx.actions.args()
    args.add_all(options + job.clang_copts + ["-c", source.file, "-o", output])
    return _run(
        job,
        [shared_args, args],
        [source.file] + inputs,
        [job.headers, job.tools.front_end_files, job.cc_toolchain.all_files],
        output,
        mnemonic = "OffloadHost" if half == "the host" else "OffloadDevice",
        progress_message = compiling(source, half),
    )

def front_end(job, source, shared_args, options, inputs, stem, name):
    """Compiles the device half of a CUDA or HIP source to unoptimized bitcode.

    Args:
      job: the result of `make_job`.
      source: one of its sources.
      shared_args: the result of `source_args`.
      options: the language's own.
      inputs: what those options name.
      stem: the output's name less its suffix.
      name: the target, as clang spells it.

    Returns:
      The bitcode.
    """

    # C++ toolchains keep the frame pointer for the host's profilers. In an AMD kernel it costs registers.
    frames = [] if "offload_device_debug" in job.features else ["-fomit-frame-pointer"]
    options = ["--offload-device-only", "--offload-arch=" + name, "-cuid=" + source.id, "-emit-llvm", "-Xclang", "-disable-llvm-passes"] + device_options(job) + frames + options
    return compile_source(job, source, shared_args, options, inputs, job.ctx.actions.declare_file(stem + ".raw.bc"), name)

def back_end(job, bitcode, options, inputs, output, contraction = None):
    """Optimizes the front end's bitcode, and generates code.

    Args:
      job: the result of `make_job`.
      bitcode: the result of `front_end`.
      options: those that name the target and the kind of output.
      inputs: what those options name.
      output: the file to make.
      contraction: the language's default for `-ffp-contract`, where the code generator is to obey that option.

    Returns:
      `output`.
    """
    args = job.ctx.actions.args()
    code = ["-x", "ir", bitcode]
    if contraction:
        args.add_all(["-ffp-contract=" + contraction, "-Wno-overriding-option"] + [flag for flag in job.command.flags if flag.startswith(_ALSO_FOR_THE_BACK_END)])

        # Given bitcode, clang ignores the options that it counts as part of a language. So the bitcode joins an empty source.
        code = ["-Xclang", "-mlink-bitcode-file", "-Xclang", bitcode, "-x", "c++-cpp-output", "/dev/null"]
    args.add_all(_ALWAYS + device_options(job) + options + job.clang_copts + code + ["-o", output])
    return _run(job, [args], [bitcode] + inputs, [], output, mnemonic = "OffloadCodegen", progress_message = "Optimizing %{output}")
