"""The machine's own MPI as a repository. Programs link it where it is installed, and hold none of its files."""

load("//rules/private/toolkits/catalogue:catalogue.bzl", "LIBRARIES")
load(":layout.bzl", "find", "is_for_x86")
load(":library_targets.bzl", "BUILD_HEADER", "LINKABLE", "target")
load(":mpi_options.bzl", "included_names", "parse_wrapper_options")

MPI_ATTRS = {
    "path": attr.string(doc = "The folder in which MPI is installed, with `bin/mpicc`, or else with `include/mpi.h` and `lib/libmpi.so`: absolute, or relative to the root module."),
    "wrapper": attr.string(doc = "MPI's C compiler wrapper, as a name on `PATH` or as a path. By default `mpicc`, and `cc` in Cray's programming environment."),
}

_NOT_CHOSEN = "@rules_offload//rules/libs:mpi is the machine's own MPI, and none has been chosen. Add offload.mpi() to the root MODULE.bazel (in a WORKSPACE file, offload_toolkits(mpi = {}))"
_FOR_X86 = "the chosen MPI is for x86-64. Name the nodes' own, or a copy of it, with offload.aarch64(toolkit = \"mpi\", path = ...)"
_CURE = "Load MPI's module, or name it with offload.mpi(wrapper = ...) or offload.mpi(path = ...)."

# Open MPI, MPICH and those made from it answer the first. Cray's wrapper answers the second, and names its maths libraries too.
_QUESTIONS = {"-show": [""], "--cray-print-opts=all": ["mpi", "pmi"]}

# These must be the C++ toolchain's, even where MPI shares their folder.
_OF_THE_C_LIBRARY = ["c", "dl", "m", "pthread", "rt", "util"]

# Starlark has no loop without a bound.
_MAX_INCLUDE_DEPTH = 32

def _from_root(rctx, path):
    return rctx.path(path if path.startswith("/") else "{}/{}".format(rctx.workspace_root, path))

def _ask(rctx, wrapper):
    """Returns the options that a compiler wrapper adds."""
    rctx.watch(wrapper)
    answers = []
    for question, prefixes in _QUESTIONS.items():
        result = rctx.execute([wrapper, question])
        options = parse_wrapper_options(result.stdout, prefixes)
        if not result.return_code and options.libraries:
            return options
        answers.append("  {}: {}".format(question, (result.stderr + result.stdout).strip().partition("\n")[0]))
    fail("offload.mpi: {} names no MPI library. {} It answers:\n{}".format(wrapper, _CURE, "\n".join(answers)))

def _options(rctx):
    """Returns the chosen MPI's options, as `parse_wrapper_options` does, and the folder to search after theirs."""

    # Loading another module changes these, and so fetches the repository again.
    for variable in ["PATH", "LOADEDMODULES"]:
        rctx.getenv(variable)
    if rctx.attr.path:
        root = _from_root(rctx, rctx.attr.path)
        if not root.is_dir:
            fail("offload.mpi(path = \"{}\") names no folder. {}".format(rctx.attr.path, _CURE))

        # Another processor's wrapper does not run here, and a copy's would name the folders of the original.
        wrapper = None if rctx.attr.is_copy else find([root], ["bin/mpicc"])
        return _ask(rctx, wrapper) if wrapper else parse_wrapper_options("-lmpi"), root
    name = rctx.attr.wrapper or ("cc" if rctx.getenv("CRAYPE_VERSION") else "mpicc")
    wrapper = _from_root(rctx, name) if "/" in name else rctx.which(name)
    if not wrapper or not wrapper.exists:
        fail("offload.mpi: there is no {}{}. {}".format(name, "" if "/" in name else " on PATH", _CURE))
    return _ask(rctx, wrapper), wrapper.dirname.dirname

def _link_headers(rctx, folders):
    """Links mpi.h and what it includes. Their folder often holds other libraries' headers too, which must hide nothing."""
    linked, names = {}, LIBRARIES["mpi"]["headers"]
    for _ in range(_MAX_INCLUDE_DEPTH):
        included = []
        for name in names:
            header = name not in linked and find(folders, [name])
            if header:
                linked[name] = None
                rctx.watch(header)
                rctx.symlink(header, "include/" + name)
                included += included_names(name, rctx.read(header))
        names = included
    if "mpi.h" not in linked:
        fail("offload.mpi: there is no mpi.h in {}. Install MPI's development files.".format(", ".join([str(folder) for folder in folders])))
    return ["include/" + name for name in linked]

def _link_libraries(rctx, options, folders):
    """Returns the files to link against, and the options of the link."""
    stubs, linkopts, run_paths = [], [], []
    for name in options.libraries:
        if name in _OF_THE_C_LIBRARY:
            linkopts.append("-l" + name)
            continue
        file = find([rctx.path("/")], [name[1:]]) if name.startswith("/") else find(folders, ["lib{}.so".format(name), "lib{}.a".format(name)])
        if not file and name == "mpi" and not options.folders and rctx.attr.path:
            fail("offload.mpi(path = \"{}\") has neither bin/mpicc nor lib/libmpi.so. {}".format(rctx.attr.path, _CURE))
        if not file or file.basename.endswith(".a"):
            linkopts.append(str(file or "-l" + name))
            continue

        # Under this name, the loader never takes the link for the library, which finds its plug-ins by its own place.
        stubs.append("lib/{}.ifso".format(file.basename))
        rctx.symlink(file, stubs[-1])
        run_paths.append(str(file.dirname))

    # No -L is passed on, since the folder may hold another C++ library. LD_LIBRARY_PATH outranks the newer kind of run path.
    run_paths = {folder: None for folder in run_paths + options.run_paths}
    return stubs, linkopts + options.linkopts + ["-Wl,-rpath," + folder for folder in run_paths] + ["-Wl,--enable-new-dtags,--allow-shlib-undefined"]

def _mpi_target(rctx):
    if not rctx.attr.chosen:
        return target("vendor_library", "mpi", missing = repr(_NOT_CHOSEN))
    if rctx.attr.path and rctx.attr.wrapper:
        fail("offload.mpi takes one of path and wrapper.")
    options, root = _options(rctx)
    headers = _link_headers(rctx, [rctx.path(folder) for folder in options.includes] + [root.get_child("include")])
    stubs, linkopts = _link_libraries(rctx, options, [rctx.path(folder) for folder in options.folders] or [root.get_child("lib64"), root.get_child("lib")])
    if rctx.attr.cross and [stub for stub in stubs if is_for_x86(rctx, rctx.path(stub))]:
        return target("vendor_library", "mpi", missing = repr(_FOR_X86))
    return target("filegroup", "libraries", srcs = repr(stubs)) + target(
        "vendor_library",
        "mpi",
        tags = LINKABLE,
        hdrs = repr(headers),
        defines = repr(LIBRARIES["mpi"]["defines"]),
        stub = repr(":libraries"),
        linkopts = repr(linkopts),
    )

mpi_repository = repository_rule(
    implementation = lambda rctx: rctx.file("BUILD.bazel", BUILD_HEADER + _mpi_target(rctx)),
    doc = "Holds links to MPI's headers and libraries.",
    attrs = MPI_ATTRS | {
        "chosen": attr.bool(doc = "Whether the root module asked for MPI. If not, using the target is an error."),
        "is_copy": attr.bool(doc = "Whether `path` holds another machine's MPI."),
        "cross": attr.bool(doc = "Whether it is for programs on aarch64."),
    },
    configure = True,
    local = True,
)
