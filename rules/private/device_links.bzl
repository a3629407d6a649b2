"""Decides what a program's device link holds, and makes it."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//rules/private:archs.bzl", "link_plan")
load("//rules/private:names.bzl", "user_label")
load("//rules/private:providers.bzl", "OffloadTargetsInfo")
load("//rules/private/actions:link.bzl", "link_libraries")
load("//rules/private/actions:linkwrapper.bzl", "rule_name")
load("//rules/private/actions:register.bzl", "register")
load("//rules/private/rules:offload_targets.bzl", "checked_archs")

_TWO_LINKS = """\
{library} is in two device links of one program: {first} and {second}.
Its kernels can be registered only once. Depend on the libraries and not on {first}, so that one link holds them all."""

_ONE_RUNTIME = "One file can hold only one CUDA runtime. Put the offload_variant around a whole program or shared library."

def _check_one_toolkit(ctx, libraries):
    by_toolkit = {library.linker.toolkit: library for library in libraries if library.linker.toolkit}.values()
    if len(by_toolkit) > 1:
        fail("{} holds {}.\n{}".format(
            rule_name(ctx),
            ", and ".join(["{}, built with {}".format(library.name, library.linker.toolkit) for library in by_toolkit]),
            _ONE_RUNTIME,
        ))

def check_one_runtime(ctx, linking_context):
    """Refuses a link that holds the runtimes of two CUDA toolkits, of which the linker would silently take the first.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS.
      linking_context: all that the program links.
    """
    owners = [linker_input.owner for linker_input in linking_context.linker_inputs.to_list()]
    runtimes = {owner.repo_name: owner for owner in owners if owner.name.startswith("cuda_runtime") and "offload_cuda" in owner.repo_name}.values()
    if len(runtimes) > 1:
        fail("{} links {}.\n{}".format(rule_name(ctx), " and ".join([user_label(runtime) for runtime in runtimes]), _ONE_RUNTIME))

def _key(library):
    return (library.label, library.linker.runtime)

def unlinked_libraries(ctx, libraries, device_links):
    """Finds the RDC libraries that still need a device link, and refuses a library that would be in two, or that has another CUDA than the rest.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS.
      libraries: the `DeviceLibraryInfo` that it reaches other than through a device link.
      device_links: the device links below it.

    Returns:
      A list of `DeviceLibraryInfo`.
    """
    _check_one_toolkit(ctx, libraries + [library for link in device_links for library in link.libraries])
    linked_by = {}
    for link in device_links:
        for library in link.libraries:
            if library.rdc and linked_by.setdefault(_key(library), link.name) != link.name:
                fail(_TWO_LINKS.format(library = library.name, first = linked_by[_key(library)], second = link.name))
    rdc = [library for library in libraries if library.rdc]
    unlinked = [library for library in rdc if _key(library) not in linked_by]
    unlinked_runtimes = {library.linker.runtime: None for library in unlinked}
    for library in rdc:
        if library.linker.runtime in unlinked_runtimes and _key(library) in linked_by:
            fail(_TWO_LINKS.format(library = library.name, first = linked_by[_key(library)], second = rule_name(ctx)))
    return unlinked

def link_images(ctx, stem, libraries, everything):
    """Links one runtime's libraries for each architecture that one of them has.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS and ARCH_ATTRS.
      stem: the start of the outputs' names.
      libraries: `DeviceLibraryInfo` with RDC.
      everything: all of the program's `DeviceLibraryInfo`, for errors.

    Returns:
      A dict from an architecture's name to the result of `link_libraries`.
    """
    plan = link_plan([library.archs for library in libraries], ctx.attr._configured_archs[OffloadTargetsInfo].targets)
    without_rdc = [library for library in everything if not library.rdc and library.linker.runtime == libraries[0].linker.runtime]
    return {
        arch.name: link_libraries(ctx, stem, libraries, arch, plan[arch.name], without_rdc)
        for arch in checked_archs(plan, "the libraries of " + rule_name(ctx))
    }

def link_always(ctx, cc, name, objects, **kwargs):
    """Returns a `LinkingContext` that puts objects in the file that is linked, whether or not anything refers to them."""
    return cc_common.create_linking_context_from_compilation_outputs(
        name = name,
        actions = ctx.actions,
        compilation_outputs = cc_common.create_compilation_outputs(objects = depset(objects), pic_objects = depset(objects)),
        alwayslink = True,
        disallow_dynamic_library = True,
        **(cc | kwargs)
    )[0]

def device_linking_context(ctx, cc, name, libraries, everything):
    """Links and registers device code, for each runtime that has some.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS.
      cc: the result of `configure_cc`.
      name: a name that no other device link in the package has.
      libraries: the result of `unlinked_libraries`, not empty.
      everything: all of the program's `DeviceLibraryInfo`, for errors.

    Returns:
      A struct of the `linking_context`, the registration `objects` and the linked `images`.
    """
    by_runtime = {}
    for library in libraries:
        by_runtime.setdefault(library.linker.runtime, []).append(library)
    objects, images, device_runtimes = [], [], []
    for runtime, own in by_runtime.items():
        links = link_images(ctx, "_offload/" + name, own, everything)
        images.extend([link.image for link in links.values()])
        objects.extend(register(ctx, cc, name + "." + runtime, own, links))
        if own[0].linker.device_runtime:
            device_runtimes.append(own[0].linker.device_runtime)

    # Given as a library, the device runtime would be linked whole by cc_shared_library, needed or not.
    linking_context = link_always(ctx, cc, name, objects, user_link_flags = [archive.path for archive in device_runtimes], additional_inputs = device_runtimes)
    return struct(linking_context = linking_context, objects = objects, images = images)
