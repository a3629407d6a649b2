"""A library in any language."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:aspect.bzl", "deps_attr")
load("//rules/private:cc.bzl", "HEADER_ATTRS", "configure_cc", "expand", "header_context", "runfiles", "runtime", "without_owners")
load("//rules/private:job.bzl", "JOB_ATTRS", "make_job")
load("//rules/private:languages.bzl", "LANGUAGES")
load("//rules/private:providers.bzl", "OffloadCompilerInfo", "OffloadInfo", "merge_offload_infos")
load("//rules/private/actions:archive.bzl", "device_library")
load("//rules/private/compilers:plain_cc.bzl", "compile_plain")
load("//rules/private/host:coverage.bzl", "COVERAGE_ATTRS", "coverage_runtime")
load("//rules/private/tables:suffixes.bzl", "HEADER_EXTENSIONS")

LIBRARY_ATTRS = JOB_ATTRS | COVERAGE_ATTRS | HEADER_ATTRS | {
    "additional_linker_inputs": attr.label_list(doc = "Files that the host link reads, for `$(location)` in `linkopts`.", allow_files = True),
    "alwayslink": attr.bool(doc = "Whether programs take every object, referenced or not. Always so with `rdc`."),
    "conlyopts": attr.string_list(doc = "As `copts`, for C alone."),
    "host_copts": attr.string_list(doc = "GCC-style options for the host half alone."),
    "implementation_deps": deps_attr("As `deps`, but their headers do not reach the targets that depend on this one."),
    "language": attr.string(doc = "The language of all sources. May be a `select()`.", values = LANGUAGES, default = "cc"),
    "linkopts": attr.string_list(doc = "Options for the host link of each program that holds this library."),
    "linkstatic": attr.bool(doc = "Whether never to make a shared object of this library alone. Always so with `rdc`."),
}

def _role(file):
    if file.extension in HEADER_EXTENSIONS:
        return "header"
    if file.extension in ["a", "lo", "so"] or (".so." in file.basename and file.extension.isdigit()):
        return "library"
    return "object" if file.extension == "o" else "source"

def _prebuilt(ctx, cc, file):
    form = "static_library" if file.extension in ["a", "lo"] else "dynamic_library"
    return cc_common.create_library_to_link(actions = ctx.actions, alwayslink = file.extension == "lo", **(cc | {form: file}))

def _library_to_link(ctx, cc, outputs, rdc):
    return cc_common.create_linking_context_from_compilation_outputs(
        name = ctx.label.name,
        actions = ctx.actions,
        compilation_outputs = outputs,
        # A device link counts on each RDC object to register itself, and to be in the same file as the link.
        alwayslink = ctx.attr.alwayslink or rdc,
        disallow_dynamic_library = ctx.attr.linkstatic or rdc,
        **cc
    )[1].library_to_link

def _linking_context(ctx, cc, outputs, prebuilt, deps, rdc):
    options = expand(ctx, "linkopts")
    built = [_library_to_link(ctx, cc, outputs, rdc)] if outputs.objects or outputs.pic_objects else []

    # cc_shared_library takes a target with no linker input of its own for a mere group of its deps,
    # and drops an input that has options and no library. So there is one input, or none.
    own = [cc_common.create_linker_input(
        owner = ctx.label,
        libraries = depset(built + [_prebuilt(ctx, cc, file) for file in prebuilt]),
        user_link_flags = options,
        additional_inputs = depset(ctx.files.additional_linker_inputs),
    )] if built or prebuilt or options else []
    inputs = depset(own, transitive = [dep[CcInfo].linking_context.linker_inputs for dep in deps], order = "topological")
    return cc_common.create_linking_context(linker_inputs = inputs), [library.pic_static_library or library.static_library for library in built]

def _offload_library_impl(ctx):
    cc = configure_cc(ctx)
    files = {"header": [], "library": [], "object": [], "source": []}
    for file in ctx.files.srcs:
        files[_role(file)].append(file)
    context = header_context(ctx, cc, files["header"])

    rdc = ctx.attr.rdc or ctx.attr.language == "openmp"
    objects, libraries, plain, runtimes, notes = files["object"], [], [], runtime(ctx), []
    if files["source"] and ctx.attr.language == "cc":
        plain = [compile_plain(ctx, cc, files["source"], context)]
    elif files["source"]:
        job = make_job(ctx, cc, files["source"], context, rdc, names_definers = True)
        libraries = [device_library(job, ctx.attr._compiler[OffloadCompilerInfo].compile(job), ctx.attr.alwayslink or rdc)]
        objects = objects + list(libraries[0].host_inputs) + coverage_runtime(job, cc)
        runtimes, notes = runtimes + job.threads, [source.gcno for source in job.sources if source.gcno]
    outputs = cc_common.create_compilation_outputs(objects = depset(objects), pic_objects = depset(objects))
    if plain:
        outputs = cc_common.merge_compilation_outputs(compilation_outputs = [outputs] + plain)

    deps = ctx.attr.deps + ctx.attr.implementation_deps
    linking_context, built = _linking_context(ctx, cc, outputs, files["library"], deps + runtimes, bool(libraries) and rdc)
    archives = [archive for library in libraries for archive in library.archives if archive]
    info = merge_offload_infos(deps, libraries)
    return [
        CcInfo(compilation_context = context, linking_context = without_owners(linking_context, info.replaced)),
        DefaultInfo(files = depset(built + archives), runfiles = runfiles(ctx, deps + runtimes)),
        info,
        coverage_common.instrumented_files_info(ctx, source_attributes = ["srcs", "hdrs"], dependency_attributes = ["data", "deps", "implementation_deps"], metadata_files = notes),
        OutputGroupInfo(compilation_outputs = depset(outputs.pic_objects or outputs.objects), device_archives = depset(archives)),
    ]

offload_library = rule(
    implementation = _offload_library_impl,
    doc = "Compiles sources for the host and for each configured architecture that their language reaches. Any C++ rule may depend on it.",
    attrs = LIBRARY_ATTRS,
    fragments = ["cpp"],
    provides = [CcInfo, OffloadInfo],
    toolchains = use_cc_toolchain(),
)
