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
    """Makes a source's image for each NVIDIA architecture.

    Args:
      job: the result of `make_job`.
      source: one of its sources.
      ptx: a dict from a virtual architecture to the source's PTX.
      options: for ptxas.

    Returns:
      A dict from an architecture's name to a cubin, or to PTX.
    """
    ctx = job.ctx
    images = {}
    for arch in job.archs:
        if arch.kind == "ptx":
            images[arch.name] = ptx[arch.virtual]
            continue
        images[arch.name] = ctx.actions.declare_file("{}.{}.cubin".format(source.stem, file_name(arch.name)))
        args = linkwrapper_args(ctx)
        note = add_note(job, source, arch, args)
        args.add_all(["--source", source.file, "--ptxas", job.tools.cuda.ptxas, "--", "-arch", arch.processor, "-m64"])
        args.add_all(["--compile-only"] if job.rdc else [])
        args.add_all(options)
        args.add_all([ptx[arch.virtual], "-o", images[arch.name]])
        run_linkwrapper(
            ctx,
            "ptxas",
            args,
            inputs = [ptx[arch.virtual], job.tools.cuda.ptxas],
            outputs = [images[arch.name]] + note,
            env = ALLOCATOR_ENV,
            resource_set = job.resource_set,
            mnemonic = "OffloadPtxas",
            progress_message = "Assembling %{output}",
        )
    return images
