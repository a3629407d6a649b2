"""Builds what OpenMP's device runtime lacks of the C library."""

load("//rules/private:names.bzl", "file_name")
load("//rules/private/actions:linkwrapper.bzl", "linkwrapper_args", "run_linkwrapper")

# As the device runtime does, the bitcode names no processor and no version of code object, and so links with any.
_OPTIONS = {
    "amdgpu": ["--target=amdgcn-amd-amdhsa", "-Xclang", "-mcode-object-version=none"],
    "cubin": ["--target=nvptx64-nvidia-cuda", "-march=", "--cuda-feature=+ptx63"],
}
_ALWAYS = ["--no-default-config", "-no-canonical-prefixes", "-nogpulib", "-nostdinc", "-ffreestanding", "-fvisibility=hidden", "-O2", "-flto=full", "-c"]

def libc_archives(ctx, llvm, sources, kind, archs):
    """Declares the actions, each of which runs only if a device link needs it.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS.
      llvm: the LLVM toolkit.
      sources: one C source, and the headers that it includes.
      kind: `amdgpu` or `cubin`.
      archs: the configured architectures.

    Returns:
      A tuple with a pair for each architecture of that kind: its name, and a device archive.
    """
    source = [file for file in sources if file.extension == "c"][0]
    bitcode = ctx.actions.declare_file("libc.{}.bc".format(kind))
    ctx.actions.run(
        executable = llvm.clang,
        arguments = [ctx.actions.args().add_all(_ALWAYS + _OPTIONS[kind] + [source, "-o", bitcode])],
        inputs = depset(sources, transitive = [llvm.shared_libraries]),
        outputs = [bitcode],
        mnemonic = "OffloadLibc",
        progress_message = "Compiling %{output}",
        toolchain = None,
    )
    archives = []
    for arch in [arch for arch in archs if arch.kind == kind]:
        archive = ctx.actions.declare_file("libc.{}.a".format(file_name(arch.name)))
        args = linkwrapper_args(ctx)
        args.add_all(["--openmp", "--arch", arch.name, "-o", archive, "--source", source.basename, bitcode])
        run_linkwrapper(ctx, "archive", args, inputs = [bitcode], outputs = [archive], mnemonic = "OffloadLibc", progress_message = "Archiving %{output}")
        archives.append((arch.name, archive))
    return tuple(archives)
