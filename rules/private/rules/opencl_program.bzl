"""Linked OpenCL kernels, as files and as bytes for the host."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:archs.bzl", "virtual_architectures")
load("//rules/private:cc.bzl", "configure_cc", "runfiles")
load("//rules/private:languages.bzl", "reachable_archs")
load("//rules/private:names.bzl", "file_name", "user_label")
load("//rules/private/actions:linkwrapper.bzl", "LINKWRAPPER_ATTRS")
load("//rules/private/opencl:compile.bzl", "SPIRV", "amd_back_end", "check_source", "compile_unit", "finish_code_object", "link_modules", "ptx_back_end")
load("//rules/private/opencl:embed.bzl", "embed_program", "inline_sources")
load("//rules/private/opencl:formats.bzl", "FORMATS", "compiler_name", "patterns_of")
load("//rules/private/opencl:tools.bzl", "OpenCLToolsInfo")
load("//rules/private/opencl:units.bzl", "UNIT_ATTRS", "gather_units", "own_options", "unit_stem")

def _archs(ctx, format):
    return reachable_archs(ctx, "", patterns_of([format]), "") if format in ctx.attr.formats else []

def _link(ctx, tools, units, std, back_end, output_name):
    """Compiles all sources in one version, since a plain pointer means another thing from CL2.0 on."""
    modules = {}
    for unit in units:
        compiled = back_end == SPIRV and unit.std == std
        module = unit.spirv if compiled else compile_unit(ctx, tools, unit, std, back_end, unit_stem(ctx, unit.label, unit.file))
        modules[module] = "{} ({})".format(user_label(unit.label), unit.file.basename)
    return link_modules(ctx, tools, back_end, modules, ctx.actions.declare_file(output_name))

def _code_object(ctx, tools, units, std, arch):
    back_end = amd_back_end(tools.rocm, arch)
    code = _link(ctx, tools, units, std, back_end, "_offload/{}/{}.elf".format(ctx.label.name, file_name(arch.name)))
    return finish_code_object(ctx, tools, back_end, code, ctx.actions.declare_file("{}.{}.hsaco".format(ctx.label.name, file_name(arch.name))))

def _opencl_program_impl(ctx):
    name = ctx.label.name
    if not ctx.attr.formats or [format for format in ctx.attr.formats if format not in FORMATS]:
        fail("formats of {} is {}. Give one or more of {}.".format(user_label(ctx.label), ctx.attr.formats, ", ".join(FORMATS)))
    cc, tools = configure_cc(ctx), ctx.attr._compiler[OpenCLToolsInfo]
    gathered = gather_units(ctx, cc, tools)
    units, std = gathered.info.units.to_list(), gathered.info.std
    if not units:
        fail("{} has no OpenCL source. Add one to srcs, or an opencl_library to deps.".format(user_label(ctx.label)))
    options = [option for option in own_options(ctx) if option.startswith("-cl-")]

    spirv = _link(ctx, tools, units, std, SPIRV, name + ".spv") if _archs(ctx, "spirv") else None
    source = inline_sources(ctx, units, ctx.actions.declare_file(name + ".inlined.cl")) if _archs(ctx, "source") else None
    code_objects = {arch.name: _code_object(ctx, tools, units, std, arch) for arch in _archs(ctx, "hsaco")}
    ptx = {
        virtual: _link(ctx, tools, units, std, ptx_back_end(virtual), "{}.{}.ptx".format(name, virtual))
        for virtual in virtual_architectures(_archs(ctx, "ptx"))
    }
    groups = {"hsaco": code_objects.values(), "ptx": ptx.values(), "source": [source] if source else [], "spirv": [spirv] if spirv else []}
    files = [file for group in groups.values() for file in group]
    checks = [check_source(ctx, tools, source, std, options, "_offload/{}/inlined".format(name))] if source else []
    embedded = embed_program(ctx, cc, ["-cl-std=" + std] + options, spirv, source, code_objects | ptx)
    return [
        cc_common.merge_cc_infos(direct_cc_infos = [embedded], cc_infos = [dep[CcInfo] for dep in ctx.attr.deps]),
        DefaultInfo(files = depset(files), runfiles = runfiles(ctx, ctx.attr.deps).merge(ctx.runfiles(files))),
        OutputGroupInfo(_validation = depset(checks), **{format: depset(group) for format, group in groups.items()}),
    ]

opencl_program = rule(
    implementation = _opencl_program_impl,
    doc = "Links OpenCL kernels with their libraries. A C or C++ rule takes the files in `data`, or their bytes " +
          "through `deps` and the header `NAME.cl.h`. With no configured architecture that one of its formats is for, it is incompatible.",
    attrs = UNIT_ATTRS | LINKWRAPPER_ATTRS | {
        "formats": attr.string_list(
            doc = "What to make, each also an output group: `spirv` (`NAME.spv`, for `spirv64`), `source` (`NAME.inlined.cl`, with " +
                  "all includes inlined), `hsaco` (`NAME.ARCH.hsaco`, for each AMD architecture) and `ptx` (`NAME.compute_N.ptx`, for the NVIDIA architectures).",
            default = ["spirv"],
        ),
        "variable": attr.string(doc = "The variable that `NAME.cl.h` declares. By default `NAME_cl`, with `_` for each character that C does not allow."),
        "_compiler": attr.label(default = lambda formats: Label("//rules/private/opencl:" + compiler_name(formats))),
        "_header": attr.label(default = "//rules/private/opencl:program.h.in", allow_single_file = True),
    },
    fragments = ["cpp"],
    provides = [CcInfo],
    toolchains = use_cc_toolchain(),
)
