"""Device code as a file, for a program to load at run time."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("//rules/private:cc.bzl", "configure_cc", "header_context")
load("//rules/private:device_links.bzl", "link_images")
load("//rules/private:job.bzl", "JOB_ATTRS", "make_job")
load("//rules/private:languages.bzl", "reachable_archs")
load("//rules/private:providers.bzl", "OffloadCompilerInfo", "merge_offload_infos")
load("//rules/private/actions:archive.bzl", "device_library")
load("//rules/private/actions:embed.bzl", "embed")
load("//rules/private/actions:linkwrapper.bzl", "rule_name")
load("//rules/private/tables:suffixes.bzl", "HEADER_EXTENSIONS")
load(":offload_targets.bzl", "checked_archs")

# The default format of each vendor comes first.
_FORMATS = {"amd": ["hsaco"], "nvidia": ["fatbin", "cubin", "ptx"]}

def _archs(ctx, vendor, format):
    name = rule_name(ctx)
    if ctx.attr.arch:
        archs = checked_archs([ctx.attr.arch], "arch of " + name)
        if archs[0].vendor != vendor or (format == "cubin" and archs[0].kind != "cubin"):
            fail("arch of {}: a {} cannot be made for {}.".format(name, format, ctx.attr.arch))
    else:
        archs = reachable_archs(ctx, ctx.attr.language, ctx.attr.only_archs, "only_archs of " + name, ctx.attr.specific_archs)
    if format == "ptx":
        archs = checked_archs([arch.virtual for arch in archs], name)
    elif format == "cubin":
        archs = [arch for arch in archs if arch.kind == "cubin"]
    if format in ["cubin", "ptx"] and len(archs) != 1:
        fail("{}: a {} holds one architecture, and [{}] are configured. Name one in `arch`.".format(name, format, ", ".join([arch.name for arch in archs])))
    return archs

def _linked(ctx, job, compiled, below):
    for arch in job.archs:
        if arch.kind == "ptx":
            fail("{}: PTX ({}) cannot be linked, and this image has several sources or RDC. Add only_archs = [\"sm_*\"], or make it from one source.".format(job.name, arch.name))
    libraries = [device_library(job, compiled, True)] + [library for library in below if library.rdc]
    links = link_images(ctx, "_offload/" + ctx.label.name, libraries, below)

    # A library below may have a more specific form of the same GPU.
    gpus = [arch.processor.rstrip("af") for arch in job.archs if arch.name not in links]
    return {name: link.image for name, link in links.items() if name in [arch.name for arch in job.archs] or name.rstrip("af") in gpus}

def _device_image_impl(ctx):
    compiler = ctx.attr._compiler[OffloadCompilerInfo]
    vendor = compiler.linker.runtime
    format = ctx.attr.format or _FORMATS[vendor][0]
    if format not in _FORMATS[vendor]:
        fail("format of {}: {} code can be {}, but not {}.".format(rule_name(ctx), vendor.upper(), " or ".join(_FORMATS[vendor]), format))
    sources = [file for file in ctx.files.srcs if file.extension not in HEADER_EXTENSIONS]
    if not sources:
        fail("srcs of {} has no source.".format(rule_name(ctx)))

    cc = configure_cc(ctx)
    context = header_context(ctx, cc, [file for file in ctx.files.srcs if file not in sources])
    below = [library for library in merge_offload_infos(ctx.attr.deps).libraries.to_list() if library.linker.runtime == vendor]
    rdc = ctx.attr.rdc or len(sources) > 1 or (sources[0].is_directory and ctx.attr.srcs_per_folder > 1) or any([library.rdc for library in below])
    job = make_job(ctx, cc, sources, context, rdc, _archs(ctx, vendor, format))
    compiled = compiler.compile(job)
    images = _linked(ctx, job, compiled, below) if rdc else compiled.units[0].images

    output = ctx.outputs.out or ctx.actions.declare_file("{}.{}".format(ctx.label.name, format))
    if format in ["cubin", "ptx"]:
        ctx.actions.symlink(output = output, target_file = images.values()[0])
    else:
        embed(ctx, job.linker, images, output, notes = getattr(compiled.units[0], "notes", []))
    return [DefaultInfo(files = depset([output]), runfiles = ctx.runfiles([output]))]

device_image = rule(
    implementation = _device_image_impl,
    doc = "Compiles device code into a file that a program loads with `cuModuleLoad` or `hipModuleLoad`.",
    attrs = JOB_ATTRS | {
        "arch": attr.string(doc = "The one architecture to build for. By default, the configured architectures."),
        "format": attr.string(
            doc = "`fatbin` (NVIDIA's default) or `hsaco` (AMD's), for all architectures; `ptx` or `cubin`, for one.",
            values = [""] + _FORMATS["nvidia"] + _FORMATS["amd"],
        ),
        "language": attr.string(doc = "The language of all sources. May be a `select()`.", values = ["cuda", "hip"], mandatory = True),
        "out": attr.output(doc = "The file. By default NAME.FORMAT."),
    },
    fragments = ["cpp"],
    toolchains = use_cc_toolchain(),
)
