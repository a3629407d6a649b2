"""Writes the header that pins `__CUDA_ARCH_LIST__` and nvcc's generated names in every pass."""

load("//rules/private:archs.bzl", "cuda_arch_list")
load(":linkwrapper.bzl", "linkwrapper_args", "run_linkwrapper")

def write_preludes(job, compiler_options):
    """Scans all of a library's sources in one action.

    Args:
      job: the result of `make_job`.
      compiler_options: the options in the compiler's own spelling.

    Returns:
      A dict from a source's ID to its prelude.
    """
    ctx = job.ctx
    preludes = {source.id: ctx.actions.declare_file(source.stem + ".prelude.h") for source in job.sources}
    args = linkwrapper_args(ctx)
    args.add("--arch-list", cuda_arch_list(job.archs))
    args.add_all(job.toolkit_folders if job.thrust_ignores_arch_list else [], before_each = "--hide-from")
    for source in job.sources:
        args.add_all(["--source", source.file, "--id", source.id, "--output", preludes[source.id]])
    args.add_all([flag for command in job.commands for flag in command.flags] + job.host_copts + compiler_options, before_each = "--option")
    args.add_all(job.context.defines, before_each = "--option")
    args.add("--")
    args.add_all(job.declared_headers)
    run_linkwrapper(
        ctx,
        "prelude",
        args,
        inputs = depset([source.file for source in job.sources], transitive = [job.declared_headers]),
        outputs = preludes.values(),
        mnemonic = "OffloadPrelude",
        progress_message = "Scanning the includes of %{label}",
    )
    return preludes
