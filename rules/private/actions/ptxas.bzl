"""Turns PTX into machine code."""

load("//rules/private:names.bzl", "file_name")
load(":linkwrapper.bzl", "linkwrapper_args", "run_linkwrapper")
load(":memory.bzl", "ALLOCATOR_ENV")
load(":undefined.bzl", "add_note")

# What nvcc gives ptxas for -lineinfo and for -G.
LINE_INFO = ["--generate-line-info"]
DEVICE_DEBUG = ["-g", "--dont-merge-basicblocks", "--return-at-end"]

def fatbin_notes(source, options):
    """Says what nvcc records in a fatbin: how the driver is to compile its PTX, and what debuggers and profilers look for.

    Args:
      source: one of a job's sources.
      options: for ptxas.

    Returns:
      Arguments of `linkwrapper embed`.
    """
    debug = DEVICE_DEBUG[0] in options
    notes = ["--ptxas-option=" + option for option in options] + (["--debug"] if debug else [])
    return notes + (["--source", source.file] if debug or LINE_INFO[0] in options else [])

def assemble(job, source, ptx, options):
    """Makes a source's image for each NVIDIA target.

    Args:
      job: the result of `make_job`.
      source: one of its sources.
      ptx: a dict from a virtual architecture to the source's PTX.
      options: for ptxas.

    Returns:
      A dict from a target's name to a cubin, or to PTX.
    """
    ctx = job.ctx
    images = {}
    for target in job.targets:
        if target.kind == "ptx":
            images[target.name] = ptx[target.virtual]
            continue
        images[target.name] = ctx.actions.declare_file("{}.{}.cubin".format(source.stem, file_name(target.name)))
        args = linkwrapper_args(ctx)
        note = add_note(job, source, target, args)
        args.add_all(["--source", source.file, "--ptxas", job.tools.cuda.ptxas, "--", "-arch", target.processor, "-m64"])
        args.add_all(["--compile-only"] if job.rdc else [])
        args.add_all(options)
        args.add_all([ptx[target.virtual], "-o", images[target.name]])
        run_linkwrapper(
            ctx,
            "ptxas",
            args,
            inputs = [ptx[target.virtual], job.tools.cuda.ptxas],
            outputs = [images[target.name]] + note,
            env = ALLOCATOR_ENV,
            resource_set = job.resource_set,
            mnemonic = "OffloadPtxas",
            progress_message = "Assembling %{output}",
        )
    return images
