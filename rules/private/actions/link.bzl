"""Links device code for one architecture."""

load("//rules/private:names.bzl", "file_name")
load(":linkwrapper.bzl", "language_args", "linkwrapper_args", "run_linkwrapper")
load(":undefined.bzl", "add_note")

_EXTENSIONS = {"amdgpu": "co", "cpu": "image", "cubin": "cubin"}

def _start(ctx, stem, linker, arch):
    image = ctx.actions.declare_file("{}.{}.{}".format(stem, file_name(arch.name), _EXTENSIONS[arch.kind]))
    args = linkwrapper_args(ctx)
    args.add_all(["--arch", arch.name, "--linker", linker.linker, "-o", image])
    return image, args

def link_source(job, source, arch, code):
    """Finishes the code of one source that has no RDC.

    Args:
      job: the result of `make_job`.
      source: one of its sources.
      arch: one of its architectures.
      code: the relocatable object.

    Returns:
      The image.
    """
    image, args = _start(job.ctx, source.stem, job.linker, arch)
    args.add_all(["--source", source.file, code])
    inputs = depset([code], transitive = [job.linker.linker_files])
    outputs = [image] + add_note(job, source, arch, args)
    run_linkwrapper(job.ctx, "link", args, inputs = inputs, outputs = outputs, mnemonic = "OffloadFinish", progress_message = "Linking %{output}")
    return image

def link_libraries(ctx, stem, libraries, arch, chosen, without_rdc):
    """Links the device archives of one runtime's libraries.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS.
      stem: the start of the outputs' names.
      libraries: `DeviceLibraryInfo` with RDC.
      arch: an architecture of at least one of them.
      chosen: for each library, its architecture that goes into this link, or None.
      without_rdc: the runtime's other libraries in the program, for errors.

    Returns:
      A struct of the `image`, and the `report` of which members it holds.
    """
    linker = libraries[0].linker
    openmp = language_args(linker)
    if openmp:
        linker, stem = getattr(linker.by_kind, arch.kind), stem + ".openmp"
    image, args = _start(ctx, stem, linker, arch)
    args.add_all(openmp + (list(linker.options) if openmp else []))
    report = ctx.actions.declare_file(image.basename + ".json", sibling = image)
    args.add("--report", report)
    args.add_all([library.name for library in without_rdc], before_each = "--without-rdc")
    inputs = [library.definitions for library in without_rdc if library.definitions]
    args.add_all(inputs, before_each = "--definitions")

    for library, own in zip(libraries, chosen):
        if not own:
            others = [archive for archive in library.archives if archive][:1]
            args.add_all(others, before_each = "--elsewhere")
            inputs.extend(others)
            continue
        archive = library.archives[list(library.archs).index(own)]
        if library.prebuilt:
            args.add_joined("--input-label", [archive, library.name], join_with = "=")

            # OpenMP's host objects link whether or not their kernels do, so a member with kernels is always taken.
            args.add_all(["--lazy", archive] if library.only_referenced and not openmp else [archive])
        else:
            # Left to choose members, the link would silently take one of two definitions of a function.
            args.add_all(["--whole-archive", archive, "--no-whole-archive"])
        inputs.append(archive)
    if linker.device_runtime:
        args.add("--lazy", linker.device_runtime)
    if openmp:
        libc = [archive for name, archive in linker.libc if name == arch.name]
        args.add_all(libc, before_each = "--lazy")
        inputs.extend(libc)
    if not openmp or arch.kind == "cubin":
        args.add_all([arg for library in libraries for arg in library.link_args], format_each = "--linker-arg=%s", uniquify = True)

    run_linkwrapper(
        ctx,
        "link",
        args,
        inputs = depset(inputs, transitive = [linker.linker_files]),
        outputs = [image, report],
        mnemonic = "OffloadLink",
        progress_message = "Linking device code %{output}",
    )
    return struct(image = image, report = report)
