"""Tells `linkwrapper tree` how a build outside Bazel links a static library."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:names.bzl", "user_label")
load("//rules/private:providers.bzl", "merge_offload_infos")
load(":aspect.bzl", "InstallableInfo", "is_shared_library")

_OPENMP = """\
{install}: {library} has OpenMP target regions, which only these rules can device-link.
Install an offload_shared_library or a device_link that has it in deps."""

_NO_CUBINS = """\
{install}: another build's device link needs the relocatable cubins of {library}.
Build it without --@rules_offload//rules:drop_relocatable_cubins."""

_FILE_OF_THE_BUILD = """\
{install}: the linkopts of {library} name {file}, which the installed tree will not have.
Install an offload_shared_library that has the library in deps."""

def _archive_of(library):
    return library.pic_static_library or library.static_library

def archive_places(targets):
    """Puts the archive of each listed library in lib, under the name by which it is listed.

    Args:
      targets: the static libraries.

    Returns:
      A dict from an archive to its path in the tree.
    """
    places = {}
    for target in targets:
        inputs = [linker_input for linker_input in target[CcInfo].linking_context.linker_inputs.to_list() if linker_input.owner == target[InstallableInfo].label]
        for archive in [_archive_of(library) for linker_input in inputs for library in linker_input.libraries if _archive_of(library)][:1]:
            places.setdefault(archive, "lib/lib{}.a".format(paths.basename(target.label.name)))
    return places

def _objects(library, device, inputs):
    """Pairs each host object with its device code."""
    objects, taken = [], {file: None for file in device.host_inputs}
    for source in device.sources:
        is_nvidia = device.linker.runtime == "nvidia"
        inputs.extend(source.objects + (() if is_nvidia else source.images))
        code = {"fatbin": source.objects[1].path} if is_nvidia else {"bitcode": [file.path for file in source.images]}
        objects.append({"host": source.objects[0].path} | code)
    others = [file for file in library.pic_objects or library.objects if file not in taken]
    inputs.extend(others)
    return objects + [{"host": file.path} for file in others]

def _archive(ctx, library, device, places, inputs):
    file = _archive_of(library)

    # CMake gives a device link only the files that end in .a.
    below = "lib/{}/{}.a".format(paths.basename(ctx.label.name), paths.split_extension(file.short_path.replace("../", "external/"))[0])
    entry = {"from": file.path, "to": places.get(file, below), "whole": library.alwayslink}
    if device and device.linker.runtime == "openmp":
        fail(_OPENMP.format(install = user_label(ctx.label), library = device.name))
    if device and device.rdc and device.linker.runtime == "nvidia" and not device.prebuilt and ctx.attr._drop_relocatable_cubins[BuildSettingInfo].value:
        fail(_NO_CUBINS.format(install = user_label(ctx.label), library = device.name))
    if device and device.rdc:
        entry |= {"archs": [arch.name for arch in device.archs], "rdc": device.linker.runtime}
    if device and not device.prebuilt:
        return entry | {"objects": _objects(library, device, inputs)}
    inputs.append(file)
    return entry

def _flags(ctx, linker_input):
    """Returns the entries for a library's linkopts."""
    entries, flags = [], []
    for flag in linker_input.user_link_flags:
        named = [file for file in linker_input.additional_inputs if file.path in flag]
        if named and named[0].basename == "libcudadevrt.a":
            entries.append({"elsewhere": named[0].basename})
        elif named:
            fail(_FILE_OF_THE_BUILD.format(install = user_label(ctx.label), library = user_label(linker_input.owner), file = named[0].short_path))
        elif not flag.startswith(("-Lbazel-out/", "-Lexternal/")):
            flags.append(flag)
    return entries + ([{"flags": flags}] if flags else [])

def describe_link(ctx, target, places, inputs):
    """Lists all that a program must link to use a library, in order.

    Args:
      ctx: the rule context.
      target: the library.
      places: the result of `archive_places`.
      inputs: a list, to which the files are added.

    Returns:
      A struct of the manifest's `entries`, and the `shared` libraries among them.
    """
    of_toolkits = {file: None for library in target[InstallableInfo].prebuilt.to_list() if library.vendor for file in library.archives}
    offload = merge_offload_infos([target])
    linked = {library: None for link in offload.device_links.to_list() for library in link.libraries}

    # The vendors' device links must be able to read these.
    to_convert = {
        library.host_inputs[0]: library
        for library in offload.libraries.to_list() + linked.keys()
        if (library not in linked if library.rdc else library.linker.runtime == "nvidia")
    }
    entries, shared = [], []
    for linker_input in target[CcInfo].linking_context.linker_inputs.to_list():
        for library in linker_input.libraries:
            archive = _archive_of(library)
            if archive in of_toolkits:
                entries.append({"elsewhere": archive.basename})
            elif archive:
                devices = [to_convert[file] for file in [archive] + list(library.pic_objects or library.objects or []) if file in to_convert]
                entries.append({"archive": _archive(ctx, library, devices[0] if devices else None, places, inputs)})
            elif library.dynamic_library:
                shared.append(library.dynamic_library)
                entries.append({"shared": library.dynamic_library.path})
            elif is_shared_library(library.interface_library):
                entries.append({"elsewhere": library.interface_library.basename.removesuffix(".ifso")})  # a stub
        entries.extend(_flags(ctx, linker_input))
    return struct(entries = entries, shared = shared)
