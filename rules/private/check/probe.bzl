"""Links a library into a program of its own, since only a finished file can be checked."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:device_links.bzl", "device_linking_context", "unlinked_libraries")
load("//rules/private:providers.bzl", "merge_offload_infos")
load(":manifest.bzl", "is_prebuilt")

def link_probe(ctx, cc, name, target, direct):
    """Links all of a library's offload code, with a device link if it has none. The program is never run.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS.
      cc: the result of `configure_cc`.
      name: the program's name.
      target: the library.
      direct: its `ContentsInfo.direct`.

    Returns:
      The program.
    """
    below = merge_offload_infos([target])
    links, reached = below.device_links.to_list(), below.libraries.to_list()
    libraries = {library: None for library in reached + [library for link in links for library in link.libraries]}.keys()
    contexts = [target[CcInfo].linking_context]
    unlinked = unlinked_libraries(ctx, reached, links)
    if unlinked:
        contexts.insert(0, device_linking_context(ctx, cc, name, unlinked, libraries).linking_context)

    # Nothing calls the libraries, so the linker would leave these in their archives.
    objects = depset([file for library in libraries if library.only_referenced and not library.rdc for file in library.host_inputs])
    imported = [library.label for library in libraries if library.prebuilt]
    archives = [
        cc_common.create_library_to_link(actions = ctx.actions, static_library = archive, alwayslink = True, **cc)
        for linker_input in contexts[-1].linker_inputs.to_list()
        if linker_input.owner in direct and linker_input.owner not in imported
        for library in linker_input.libraries
        for archive in [library.pic_static_library or library.static_library]
        if archive and is_prebuilt(library) and not library.alwayslink
    ]
    whole = cc_common.create_linking_context(linker_inputs = depset([cc_common.create_linker_input(owner = ctx.label, libraries = depset(archives))]))
    return cc_common.link(
        name = name,
        actions = ctx.actions,
        compilation_outputs = cc_common.create_compilation_outputs(objects = objects, pic_objects = objects),
        linking_contexts = [whole] + contexts,
        # The library may lack a main, and call functions of the program that will hold it. Nothing calls it, so collecting garbage would drop its launches.
        user_link_flags = ["-Wl,--unresolved-symbols=ignore-all", "-Wl,--no-as-needed", "-Wl,--no-gc-sections"],
        **cc
    ).executable
