"""Links a probe: a target's code, with a recorder in place of `main` and of the runtimes' registration."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:aspect.bzl", "offload_aspect", "static_deps")
load("//rules/private:cc.bzl", "expand")
load("//rules/private:device_links.bzl", "device_linking_context", "unlinked_libraries")
load("//rules/private:providers.bzl", "OffloadInfo", "merge_offload_infos")
load(":wrapped.bzl", "WRAPPED")

ProbeInfo = provider(
    doc = "What a library, a program or a shared library is linked from.",
    fields = {
        "deps": "The targets whose `CcInfo` and `OffloadInfo` make it up.",
        "linker_inputs": "The files that `linkopts` name.",
        "linkopts": "Its own options for the host link.",
        "objects": "A depset of its own objects.",
    },
)

def _probe_aspect_impl(target, ctx):
    attrs = ctx.rule.attr
    if ctx.rule.kind == "offload_variant":
        return [attrs.actual[0][ProbeInfo]]
    if ctx.rule.kind in ["cc_binary", "cc_test"]:
        return [ProbeInfo(
            deps = static_deps(attrs),
            linker_inputs = ctx.rule.files.additional_linker_inputs,
            linkopts = [option for option in expand(ctx, "linkopts", attrs) if option != "-shared"],
            objects = target[OutputGroupInfo].compilation_outputs,
        )]
    deps = static_deps(attrs) if ctx.rule.kind == "cc_shared_library" else [target]
    return [ProbeInfo(deps = [dep for dep in deps if CcInfo in dep], linker_inputs = [], linkopts = [], objects = depset())]

probe_aspect = aspect(
    implementation = _probe_aspect_impl,
    doc = "Looks inside programs, which give no `CcInfo` to link.",
    attr_aspects = ["actual"],
    required_aspect_providers = [OffloadInfo],
    requires = [offload_aspect],
)

def link_probe(ctx, cc, name, info, recorder):
    """Links all of a target's offload code, with a device link if it has none.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS.
      cc: the result of `configure_cc`.
      name: the program's name.
      info: the target's `ProbeInfo`.
      recorder: the recorder's `CcInfo`.

    Returns:
      A struct of the `program`, the `libraries` of device code in it, and the `shared_libraries` that it loads.
    """
    below = merge_offload_infos(info.deps)
    links, reached = below.device_links.to_list(), below.libraries.to_list()
    libraries = {library: None for library in reached + [library for link in links for library in link.libraries]}.keys()
    contexts = [recorder.linking_context] + [dep[CcInfo].linking_context for dep in info.deps]
    unlinked = unlinked_libraries(ctx, reached, links)
    if unlinked:
        contexts.insert(0, device_linking_context(ctx, cc, name, unlinked, libraries).linking_context)

    # Nothing calls the libraries, so the linker would leave these in their archives.
    lazy = [file for library in libraries if library.only_referenced and not library.rdc for file in library.host_inputs]
    objects = depset(lazy, transitive = [info.objects])
    program = cc_common.link(
        name = name,
        actions = ctx.actions,
        compilation_outputs = cc_common.create_compilation_outputs(objects = objects, pic_objects = objects),
        linking_contexts = contexts,
        user_link_flags = ["-Wl,--wrap=" + symbol for symbol in WRAPPED] + info.linkopts,
        additional_inputs = info.linker_inputs,
        **cc
    ).executable
    shared_libraries = [
        library.dynamic_library
        for linker_input in depset(transitive = [context.linker_inputs for context in contexts]).to_list()
        for library in linker_input.libraries
        if library.dynamic_library and not library.static_library and not library.pic_static_library
    ]
    return struct(program = program, libraries = libraries, shared_libraries = shared_libraries)
