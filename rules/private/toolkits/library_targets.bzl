"""Writes the targets of catalogue entries, for the BUILD file of a repository laid out by layout.bzl."""

load("//rules/private/toolkits/catalogue:catalogue.bzl", "LIBRARIES")
load(":download.bzl", "read_lock")
load(":origin.bzl", "children", "has_own_package", "lacks")

BUILD_HEADER = """\
load("{}", "device_import")
load("{}", "device_runtime", "neutral_libraries", "vendor_library")
load("{}", "for_older_glibc", "kernels_for")
load("{}", "siblings")

package(default_visibility = ["//visibility:public"])
""".format(Label("//rules:defs.bzl"), Label("//rules/private/rules:vendor_library.bzl"), Label(":pinned_rocm.bzl"), Label(":siblings.bzl"))

# Lets each of a program's shared libraries hold its own copy of a vendor's archive, as the vendors intend.
LINKABLE = repr(["LINKABLE_MORE_THAN_ONCE"])

# The pinned HIP runtime's own copies of what Debian's libraries need too. A process can hold only one of each.
_SHARED_WITH_DEBIAN = ["libstdc++.so.6", "libzstd.so.1"]

def header_globs(library):
    """Returns the globs, from the top of the repository, of a catalogue entry's headers."""
    return ["include/" + pattern for pattern in library["headers"] + library["inner_headers"]]

def glob_call(include, exclude = []):
    """Returns the text of a `glob` call that may match nothing."""
    return "glob({}, exclude = {}, allow_empty = True)".format(repr(include), repr(exclude))

def target(kind, name, **attrs):
    """Returns the text of a rule, given the text of each attribute."""
    return "\n{}(\n    name = {},\n{})\n".format(kind, repr(name), "".join(["    {} = {},\n".format(*item) for item in attrs.items()]))

def shared_libraries(rctx):
    """Finds each shared library in lib/ under its SONAME, the name that the loader will ask for.

    Args:
      rctx: the repository context.

    Returns:
      A dict from the NAME of libNAME.so, or of a plug-in NAME.so, to a path.
    """
    found = {}
    for entry in children(rctx, rctx.path("lib")):
        stem, so, version = entry.basename.partition(".so")
        if not so or version[:1] not in ["", "."]:
            continue

        # Of libx.so, libx.so.12 and libx.so.12.9.79 the SONAME is the shortest that has a version.
        found.setdefault(stem.removeprefix("lib"), []).append((len(version) or 99, "lib/" + entry.basename))
    return {name: min(files)[1] for name, files in found.items()}

def _version(rctx, shared_library):
    """Reads the 6 and the 3 of libNAME.so.6.3.42134, to which the SONAME links. A file named otherwise gives []."""
    numbers = rctx.path(shared_library).realpath.basename.partition(".so.")[2].split(".")[:2]
    return [int(number) for number in numbers] if len(numbers) == 2 and all([number.isdigit() for number in numbers]) else []

def _is_one_of(name, patterns):
    return any([name.startswith(pattern[:-1]) if pattern.endswith("*") else name == pattern for pattern in patterns])

def as_siblings(libraries):
    """Returns the text of a rule that copies Debian's shared libraries so that they find one another, and the copies' paths."""
    copies = ["siblings/" + library for library in libraries]
    return target("siblings", "find_each_other", srcs = repr(libraries), outs = repr(copies)), copies

def _debian_build(rctx, name, shared):
    """Describes how the pinned build of a ROCm library is linked.

    Debian's libraries have no run path of their own. So a program links what they need, and its run path finds that.

    Returns:
      A struct of further `labels` to depend on, the `shared` libraries, and the `text` of the rules that those name.
    """
    library = LIBRARIES[name]
    own = [file for file in library["debian"]["needs"] if rctx.path("lib/" + file).exists]
    labels = ["@{}//:{}".format(rctx.attr.base, file) for file in library["debian"]["needs"] if file not in own]
    text = target("for_older_glibc", "adapted", srcs = repr(shared + ["lib/" + file for file in own]))
    archs = read_lock(rctx, rctx.attr.lock)[library["packages"][0]].get("archs")
    if archs:
        text += target("kernels_for", "kernels", library = repr("@rules_offload//rules/libs:" + name), archs = repr(archs))
    return struct(labels = labels + ([":kernels"] if archs else []), shared = [":adapted"], text = text)

def library_target(rctx, name, static = False, shared_files = None):
    """Returns the text of a catalogue entry's target.

    Args:
      rctx: the repository context.
      name: the entry.
      static: whether to give its `_static` form.
      shared_files: the result of `shared_libraries`, if it is at hand.

    Returns:
      The text of its rules. If a file is missing, the target fails when it is used.
    """
    library = LIBRARIES[name]
    shared_files = shared_files or shared_libraries(rctx)
    wanted = [] if static else library["shared"]
    archives = ["lib/lib{}.a".format(archive) for archive in library["static"]] if static else []
    missing = ["lib/lib{}.so".format(part) for part in wanted if part not in shared_files]
    stub = library["stub"] and "lib/stubs/lib{}.so".format(library["stub"])
    device_archive = library["device_archive"] and "lib/lib{}.a".format(library["device_archive"])
    missing += [file for file in archives + [stub, device_archive] if file and not rctx.path(file).exists]
    first_header = library["headers"][0].partition("/**")[0]
    if not rctx.path("include/" + first_header).exists:
        missing.append("include/" + first_header)
    full_name = name + ("_static" if static else "")
    if missing:
        return target("vendor_library", full_name, missing = repr(lacks(rctx, missing[0], library["static_note"] if missing[0] in archives else "")))

    build = struct(labels = [], shared = [shared_files[part] for part in wanted], text = "")
    if rctx.attr.lock and library["debian"] and not has_own_package(rctx, name):
        library, build = library | library["debian"], _debian_build(rctx, name, build.shared)
    shared, text = build.shared, build.text
    companions = [] if static else [file for part, file in shared_files.items() if part not in wanted and _is_one_of(part, library["companions"])]
    if rctx.attr.lock and rctx.attr.cross and name == "hip_runtime":
        text, copies = as_siblings(shared + companions)
        shared, companions = copies[:len(shared)], copies[len(shared):]
    deps = [dep + ("_static" if static and LIBRARIES[dep]["static"] and not LIBRARIES[dep]["implicit_in"] else "") for dep in library["deps"]]
    in_base = (["culibos"] if static else []) + (["cuda_driver_loader"] if library["may_call_driver"] else [])
    on_host = text + target(
        "vendor_library",
        full_name + ("_host" if device_archive else ""),
        tags = LINKABLE,
        hdrs = glob_call(header_globs(library)),
        shared_libraries = repr(shared),
        static_libraries = repr(archives),
        companions = repr(companions),
        data = glob_call(library["data"]),
        stub = repr(stub or None),
        when_absent = repr({} if static else library["when_absent"]),
        defines = repr(library["defines"]),
        hip_version = repr(_version(rctx, shared_files[wanted[0]]) if name == "hip_runtime" else []),
        linkopts = repr(library["linkopts"] if static or not wanted else []),
        deps = repr([str(Label("//rules/libs:" + dep)) for dep in deps] + ["@{}//:{}".format(rctx.attr.base, dep) for dep in in_base] + build.labels),
    )
    if not device_archive:
        return on_host
    return on_host + target("device_import", name, tags = LINKABLE, static_library = repr(device_archive), language = repr("cuda"), deps = repr([name + "_host"]))

def bundled_library_targets(rctx, toolkit, but):
    """Returns the text of the targets that live in a toolkit's own repository.

    These are the entries that need no further package and, for an installation or archives, each other
    shared library that it holds, with all of its headers.

    Args:
      rctx: the repository context.
      toolkit: `cuda` or `rocm`.
      but: the entries that the caller writes itself.

    Returns:
      The text of several rules.
    """
    shared_files = shared_libraries(rctx)
    text = [
        library_target(rctx, name, shared_files = shared_files)
        for name, library in LIBRARIES.items()
        if library["toolkit"] == toolkit and not library["packages"] and name not in but
    ]
    if rctx.attr.lock and toolkit == "rocm":
        text.extend([target("vendor_library", file, tags = LINKABLE, shared_libraries = glob_call(["lib/" + file])) for file in _SHARED_WITH_DEBIAN])
    if not rctx.attr.lock:
        text.append(target("filegroup", "installed_headers", srcs = glob_call(["include/**"])))
        text.extend([
            target(
                "vendor_library",
                "lib" + name,
                hdrs = repr([":installed_headers"]),
                shared_libraries = repr([file]),
                deps = repr([str(Label("//rules/libs:" + ("cuda_runtime" if toolkit == "cuda" else "hip_runtime")))]),
            )
            for name, file in shared_files.items()
            if file.startswith("lib/lib")
        ])
    return "".join(text)
