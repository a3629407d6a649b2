"""Collects a library's relocatable device code."""

load("//rules/private:names.bzl", "file_name")
load("//rules/private:providers.bzl", "DeviceLibraryInfo")
load(":linkwrapper.bzl", "language_args", "linkwrapper_args", "run_linkwrapper")
load(":undefined.bzl", "list_definitions", "refuse_undefined")

def _archive(job, units, arch):
    # PTX is not linked: it stays with each source's host object, for the driver to link.
    if not job.rdc or arch.kind == "ptx":
        return None
    ctx = job.ctx
    archive = ctx.actions.declare_file("_offload/{}.{}.a".format(ctx.label.name, file_name(arch.name)))
    images = [unit.images[arch.name] for unit in units]
    args = linkwrapper_args(ctx)
    args.add_all(["--arch", arch.name, "-o", archive] + language_args(job.linker))
    args.add_all([source.file for source in job.sources], before_each = "--source")
    args.add_all(images)
    run_linkwrapper(ctx, "archive", args, inputs = images, outputs = [archive], mnemonic = "OffloadArchive", progress_message = "Archiving %{output}")
    return archive

def device_library(job, compiled, alwayslink):
    """Describes a compiled library to the device link, with one archive for each architecture if it has RDC.

    Args:
      job: the result of `make_job`.
      compiled: the result of `OffloadCompilerInfo.compile`.
      alwayslink: whether the host link takes all of its objects.

    Returns:
      A `DeviceLibraryInfo`.
    """
    definitions = list_definitions(job, compiled.units)
    refuse_undefined(job, definitions)
    return DeviceLibraryInfo(
        archives = tuple([_archive(job, compiled.units, arch) for arch in job.archs]),
        definitions = definitions,
        host_inputs = tuple([file for unit in compiled.units for file in unit.objects]),
        label = job.ctx.label,
        link_args = tuple(compiled.link_args),
        linker = job.linker,
        name = job.name,
        only_referenced = not alwayslink,
        prebuilt = False,
        rdc = job.rdc,
        sources = tuple([
            struct(file = source.file, images = tuple([unit.images[arch.name] for arch in job.archs]), objects = tuple(unit.objects))
            for source, unit in zip(job.sources, compiled.units)
        ]),
        archs = tuple(job.archs),
    )
