"""Compiles OpenCL with clang: each source to unoptimized bitcode, and all of a program's bitcode to code.

A back end is a struct that says how that is done for one architecture.
"""

load("//rules/private:archs.bzl", "nvidia_level")
load("//rules/private:names.bzl", "file_name")
load("//rules/private/actions:linkwrapper.bzl", "linkwrapper_args", "run_linkwrapper")
load("//rules/private/compilers:common.bzl", "add_include_folders", "compiling")

_ALWAYS = ["--no-default-config", "-no-canonical-prefixes", "-ffile-compilation-dir=.", "-Wno-unused-command-line-argument"]

# Unoptimized, but not marked as code that must stay so.
_FRONT_END = ["-nostdlibinc", "-O2", "-emit-llvm", "-Xclang", "-disable-llvm-passes"]

# In C, `inline` alone leaves the function undefined wherever it is not inlined. Kernels count on drivers, which inline it.
_ALWAYS_INLINE = "-Dinline=inline __attribute__((always_inline))"

# From a GPU to the oldest version of PTX that has it, which is the one that most drivers accept.
_PTX_VERSIONS = [(80, 70), (86, 71), (87, 74), (90, 78), (101, 86)]
_NEWER_PTX_VERSIONS = {"compute_120": 87, "compute_120a": 87, "compute_90a": 80}
_NEWEST_PTX_VERSION = 88

def _back_end(name, format, options, front_end = [], inputs = [], link = []):
    return struct(name = name, format = format, front_end = options + front_end, inputs = inputs, link = options + link)

# Version 1.2 is the newest that OpenCL itself asks of drivers. They optimize what they load, and
# LLVM's optimizer makes integers of odd widths, on which its own SPIR-V back end crashes.
SPIRV = _back_end("spirv64", "spirv", ["--target=spirv64v1.2"], front_end = ["-Xclang", "-disable-lifetime-markers"], link = ["-O0"])

def amd_back_end(rocm, arch):
    """Returns the back end of an AMD architecture."""
    return _back_end(
        arch.name,
        "hsaco",
        ["--target=amdgcn-amd-amdhsa", "-mcpu=" + arch.name, "--rocm-path=" + rocm.root],
        inputs = [rocm.version_file] + rocm.device_libraries.to_list(),
        link = ["-O3", "-mllvm", "-amdgpu-internalize-symbols"],
    )

def _ptx_version(virtual):
    versions = [version for newest, version in _PTX_VERSIONS if nvidia_level(virtual)[0] <= newest]
    return _NEWER_PTX_VERSIONS.get(virtual, (versions + [_NEWEST_PTX_VERSION])[0])

def ptx_back_end(virtual):
    """Returns the back end of a virtual architecture, such as `compute_80`."""

    # clang has no family architectures. The plain one's PTX runs on the whole family.
    plain = virtual.removesuffix("f")
    options = ["--target=nvptx64-nvidia-nvcl", "-march=" + plain.replace("compute_", "sm_"), "--cuda-feature=+ptx%d" % _ptx_version(plain)]
    return _back_end(virtual, "ptx", options, link = ["-O3"])

def compile_unit(ctx, tools, unit, std, back_end, stem):
    """Runs the front end over one source.

    Args:
      ctx: the rule context.
      tools: an `OpenCLToolsInfo`.
      unit: the source's `file`, `context`, `options` and further `inputs`.
      std: the language version.
      back_end: the architecture's.
      stem: the start of the output's name.

    Returns:
      The bitcode.
    """
    output = ctx.actions.declare_file("{}.{}.bc".format(stem, file_name(back_end.name)))
    args = ctx.actions.args()
    args.use_param_file("@%s")
    args.add_all(_ALWAYS + _FRONT_END + back_end.front_end + ["-cl-std=" + std] + ([] if "++" in std else [_ALWAYS_INLINE]))
    if unit.context:
        args.add_all(unit.context.defines, format_each = "-D%s")
        add_include_folders(args, unit.context)
    args.add_all(unit.options)
    args.add_all(["-c", "-x", "cl", unit.file, "-o", output])
    ctx.actions.run(
        executable = tools.llvm.clang,
        arguments = [args],
        inputs = depset(
            [unit.file, tools.base_header] + back_end.inputs + list(unit.inputs),
            transitive = [tools.llvm.shared_libraries] + ([unit.context.headers] if unit.context else []),
        ),
        outputs = [output],
        mnemonic = "OpenCLCompile",
        progress_message = compiling(unit, back_end.name),
        toolchain = None,
    )
    return output

def _link_args(ctx, tools, format, modules, output):
    args = linkwrapper_args(ctx)
    args.add_all(["--format", format, "--declarations", tools.declarations, "-o", output])
    for module, origin in modules.items():
        args.add_all(["--module", module, "--origin", origin])
    return args

def link_modules(ctx, tools, back_end, modules, output):
    """Links a program's bitcode, and generates code.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS.
      tools: an `OpenCLToolsInfo`.
      back_end: the architecture's.
      modules: a dict from bitcode to the way that errors name it.
      output: SPIR-V, PTX, or for AMD a relocatable object.

    Returns:
      `output`.
    """
    libraries = {"hsaco": [], "ptx": [tools.ptx_builtins, tools.libclc], "spirv": [tools.spirv_builtins]}[back_end.format]
    args = _link_args(ctx, tools, back_end.format, modules, output)
    args.add_all(libraries, before_each = "--library")
    args.add_all(["--clang", tools.llvm.clang, "--"] + _ALWAYS + back_end.link)
    run_linkwrapper(
        ctx,
        "cl-link",
        args,
        inputs = depset(modules.keys() + libraries + back_end.inputs + [tools.declarations, tools.llvm.clang], transitive = [tools.llvm.shared_libraries]),
        outputs = [output],
        mnemonic = "OpenCLLink",
        progress_message = "Linking %{output}",
    )
    return output

def finish_code_object(ctx, tools, back_end, code, output):
    """Turns the relocatable object of an AMD architecture into a file that the driver loads.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS.
      tools: an `OpenCLToolsInfo`.
      back_end: the architecture's.
      code: the result of `link_modules`.
      output: the code object.

    Returns:
      `output`.
    """
    args = linkwrapper_args(ctx)
    args.add_all(["--arch", back_end.name, "--linker", tools.llvm.lld, "-o", output, code])
    inputs = depset([code, tools.llvm.lld], transitive = [tools.llvm.shared_libraries])
    run_linkwrapper(ctx, "link", args, inputs = inputs, outputs = [output], mnemonic = "OffloadFinish", progress_message = "Linking %{output}")
    return output

def check_source(ctx, tools, source, std, options, stem):
    """Compiles a program's inlined source as a driver would: alone, and with no header at hand.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS.
      tools: an `OpenCLToolsInfo`.
      source: the inlined source.
      std: the language version.
      options: the other options that the driver gets.
      stem: the start of the outputs' names.

    Returns:
      An empty file, which is made only if the source compiles and defines all that it uses.
    """
    module = compile_unit(ctx, tools, struct(context = None, file = source, inputs = (), options = options), std, SPIRV, stem)
    output = ctx.actions.declare_file(stem + ".checked")
    args = _link_args(ctx, tools, "source", {module: source.short_path}, output)
    run_linkwrapper(ctx, "cl-link", args, inputs = [module, tools.declarations], outputs = [output], mnemonic = "OpenCLCheck", progress_message = "Checking the source of %{label}")
    return output
