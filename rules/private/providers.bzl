"""The providers of rules_offload."""

OffloadTargetsInfo = provider(
    doc = "A checked set of GPU architectures.",
    fields = {"targets": "A list of parsed architectures, each with `name`, `kind`, `vendor` and `processor`."},
)

OffloadInfo = provider(
    doc = "The device code of a target and of everything that is linked statically with it.",
    fields = {
        "definitions": "A depset of the `definitions` of the libraries that device code above this target could call.",
        "device_links": "A depset of the device links below this target, each with its `name` and the tuple of `libraries` below it.",
        "libraries": "A depset of the `DeviceLibraryInfo` that this target reaches other than through a device link.",
        "neutral_libraries": "A depset of the neutral names, such as `thrust`, whose vendor each compile chooses.",
        "replaced": "A depset of the labels of vendor libraries that stay out of the link, because another form of them is asked for.",
    },
)

DeviceLibraryInfo = provider(
    doc = "The device code of one library. It is an element of a depset, so its fields hold no list or dict.",
    fields = {
        "archives": "With RDC, a tuple of the device archives, one for each of `archs`, or None where the architecture needs no link.",
        "definitions": "For CUDA and HIP sources, a file that lists the symbols that they define, for errors. Otherwise None.",
        "host_inputs": "A tuple of the host objects or archives that register the device code.",
        "label": "The `Label` of the library.",
        "link_args": "A tuple of options for the device linker.",
        "linker": "The `DeviceLinkerInfo` of the library's runtime.",
        "name": "The library's label, as errors spell it.",
        "only_referenced": "Whether the host link, and with RDC the device link, take a member only when another needs it.",
        "prebuilt": "Whether the archive was built elsewhere.",
        "rdc": "Whether the code needs a device link.",
        "sources": "A tuple with each compiled source's `file`, its tuple of host `objects`, and its tuple of `images`, one for each of `archs`.",
        "archs": "A tuple of the architectures that the library is built for.",
    },
)

DeviceLinkerInfo = provider(
    doc = "The tools of the device link for one runtime. Libraries carry them, so that a link fetches no toolkit in vain.",
    fields = {
        "by_kind": "For OpenMP alone, a struct with a field for each kind of architecture: its `linker`, `linker_files`, `device_runtime`, `libc` (pairs of an architecture's name and an archive) and the `options` of `linkwrapper link`.",
        "device_runtime": "An archive that joins the link where it is referenced, or None.",
        "link_stub": "The `CompilationContext` of the registration source, or None if there is no such source.",
        "linker": "The linker.",
        "linker_files": "A depset of what the linker loads.",
        "packer": "The tool that packs images, or None if the link wrapper does.",
        "runtime": "Whose runtime the images are registered with: `nvidia`, `amd`, or `openmp`, whose one registration serves every kind of architecture.",
        "toolkit": "For NVIDIA, the toolkit's name and version, on which a program's libraries must agree. Otherwise None.",
    },
)

OffloadCompilerInfo = provider(
    doc = "One compiler for one language.",
    fields = {
        "compile": "A function from a job (see job.bzl) to a struct of `link_args` and of `units`, one for each source, " +
                   "each with its host `objects` and with `images`, a dict from an architecture's name to a file. " +
                   "CUDA's and HIP's also have `defining`, the files whose symbols show all that the source defines. " +
                   "CUDA's have the `notes` of their fatbin.",
        "linker": "A `DeviceLinkerInfo`.",
        "neutral_libraries": "A dict from a neutral name to the `CompilationContext` of this toolkit's library.",
        "tools": "What `compile` needs of the toolkits.",
    },
)

VendorLibraryInfo = provider(
    doc = "Marks a toolkit's prebuilt library.",
    fields = {"hip_version": "For HIP's runtime, a tuple of its major and minor version. Otherwise, or if they are not known, it is empty."},
)

def merge_offload_infos(targets, libraries = []):
    """Joins the `OffloadInfo` of those targets that have one.

    Args:
      targets: dependencies.
      libraries: further `DeviceLibraryInfo`.

    Returns:
      An `OffloadInfo`.
    """
    infos = [target[OffloadInfo] for target in targets if OffloadInfo in target]
    return OffloadInfo(
        definitions = depset(
            [library.definitions for library in libraries if library.definitions],
            transitive = [info.definitions for info in infos if hasattr(info, "definitions")],
        ),
        device_links = depset(transitive = [info.device_links for info in infos]),
        libraries = depset(libraries, transitive = [info.libraries for info in infos]),
        neutral_libraries = depset(transitive = [info.neutral_libraries for info in infos]),
        replaced = depset(transitive = [getattr(info, "replaced", depset()) for info in infos]),
    )
