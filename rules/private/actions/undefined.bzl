"""Names the library that defines what a source without RDC cannot reach.

ptxas and lld find the undefined symbol, but they are slow, and must not run again for an edit to a dependency.
So they only leave a note. A quick action reads the notes and the dependencies' definitions, and fails. Nothing
packs the library's images until it has passed.
"""

load("//rules/private:names.bzl", "file_name")
load(":linkwrapper.bzl", "linkwrapper_args", "run_linkwrapper")

def declare_notes(ctx, sources, archs, below):
    """Declares the files through which a library without RDC reports undefined symbols.

    Args:
      ctx: the rule context.
      sources: the sources of its job.
      archs: the architectures of its job.
      below: a depset of the definitions of its dependencies.

    Returns:
      A struct of the `notes` by a source's ID and an architecture's name, the empty file `passed`, and `below`.
      It is None if there is no other source to name, and the tool that finds the symbol then fails by itself.
    """
    finished = [arch for arch in archs if arch.kind != "ptx"]
    if not finished or (len(sources) == 1 and not below):
        return None
    return struct(
        notes = {
            (source.id, arch.name): ctx.actions.declare_file("{}.{}.undefined".format(source.stem, file_name(arch.name)))
            for source in sources
            for arch in finished
        },
        passed = ctx.actions.declare_file("_offload/{}.passed".format(ctx.label.name)),
        below = below,
    )

def add_note(job, source, arch, args):
    """Has the verb `ptxas` or `link` leave a note, if the job takes them.

    Args:
      job: the result of `make_job`.
      source: one of its sources.
      arch: one of its architectures.
      args: the verb's arguments.

    Returns:
      A list of further outputs.
    """
    if not job.undefined:
        return []
    note = job.undefined.notes[(source.id, arch.name)]
    args.add("--undefined-out", note)
    return [note]

def before_packing(job):
    """Lists the files that must be made before a job's images are used."""
    return [job.undefined.passed] if job.undefined else []

def list_definitions(job, units):
    """Lists the symbols that a library defines. The action runs only if another asks for the list.

    Args:
      job: the result of `make_job`.
      units: those of `OffloadCompilerInfo.compile`.

    Returns:
      The list, or None for OpenMP, which always has RDC.
    """
    if job.linker.runtime == "openmp":
        return None
    ctx = job.ctx
    output = ctx.actions.declare_file("_offload/{}.defined".format(ctx.label.name))
    args = linkwrapper_args(ctx)
    args.add_all(["--arch", job.archs[0].name, "-o", output] + (["--rdc"] if job.rdc else []))
    for source, unit in zip(job.sources, units):
        for file in unit.defining:
            args.add_all(["--source", source.file, file])
    inputs = [file for unit in units for file in unit.defining]
    run_linkwrapper(ctx, "defined", args, inputs = inputs, outputs = [output], mnemonic = "OffloadDefined", progress_message = "Listing the symbols of %{label}")
    return output

def refuse_undefined(job, own):
    """Registers the action that reads a job's notes, if it takes them.

    Args:
      job: the result of `make_job`.
      own: the result of `list_definitions`.
    """
    if not job.undefined:
        return
    notes = job.undefined.notes.values()
    definitions = depset([own] if len(job.sources) > 1 else [], transitive = [job.undefined.below])
    args = linkwrapper_args(job.ctx)
    args.add_all(["--arch", job.archs[0].name, "-o", job.undefined.passed])
    args.add_all(definitions, before_each = "--definitions")
    args.add_all(notes)
    run_linkwrapper(
        job.ctx,
        "undefined",
        args,
        inputs = depset(notes, transitive = [definitions]),
        outputs = [job.undefined.passed],
        mnemonic = "OffloadUndefined",
        progress_message = "Looking for undefined device symbols in %{label}",
    )
