"""The module extension that chooses toolkits."""

load("//rules/private/tables:versions.bzl", "PINNED")
load(":declare.bzl", "AARCH64_KEYS", "CHOICE_KEYS", "choice_name", "declare_toolkits")
load(":mpi_repository.bzl", "MPI_ATTRS")

_ROOT_ONLY = ["mirror", "mpi"]

def _toolkit_tag(doc, toolkit, **more):
    return tag_class(
        doc = doc + " Give one source of its files.",
        attrs = more | {
            "archives": attr.string_dict(doc = "Archives or Debian packages as the vendor ships them, from URL to SHA-256."),
            "cpu": attr.string(doc = "The processor that an unpinned toolkit runs on, `x86_64` or `aarch64`, if not this machine's."),
            "lock": attr.label(doc = "A lock file of your own, in the format of the pinned ones."),
            "path": attr.string(doc = "An installation: absolute, or relative to the root module, which alone may give it."),
            "version": attr.string(doc = "A pinned version: {}.".format(", ".join(["`%s`" % version for version in sorted(PINNED[toolkit])]))),
        },
    )

def _tags_by_module(mctx, name):
    """Returns a list of tags for each module that has some, the root's first."""
    found = []
    for module in mctx.modules:
        tags = getattr(module.tags, name)
        if len(tags) > 1 and name != "cuda":
            fail("module {} uses offload.{} {} times. Keep one.".format(module.name, name, len(tags)))

        # These describe the machine of that module's authors. Failing would make the module unusable.
        kept = [tag for tag in tags if module.is_root or name not in _ROOT_ONLY and not tag.path]
        if len(kept) < len(tags):
            # buildifier: disable=print
            print("offload.{}{} of module {} is ignored, since only the root module may give it.".format(name, "" if name in _ROOT_ONLY else "(path = ...)", module.name))
        if kept:
            found.append(kept)
    return found

def _choices(mctx, kind):
    """Returns the nearest module's toolkits, and then the others of each module that builds with several."""
    by_module = [[{key: getattr(tag, key) for key in CHOICE_KEYS if hasattr(tag, key)} for tag in tags] for tags in _tags_by_module(mctx, kind)]
    choices = by_module[0] if by_module else []
    for others in by_module[1:]:
        taken = [choice_name(kind, choice) for choice in choices]
        choices += [choice for choice in others if len(others) > 1 and choice_name(kind, choice) not in taken]
    return choices

def _offload_impl(mctx):
    mirrors = [{"conda": tags[0].conda, "debian": tags[0].debian} for tags in _tags_by_module(mctx, "mirror")]

    # Another module's would be for its own choice of toolkit.
    aarch64 = [{key: getattr(tag, key) for key in AARCH64_KEYS} for module in mctx.modules if module.is_root for tag in module.tags.aarch64]
    mpi = [{key: getattr(tags[0], key) for key in MPI_ATTRS} for tags in _tags_by_module(mctx, "mpi")]
    declare_toolkits({kind: _choices(mctx, kind) for kind in PINNED}, mirrors[0] if mirrors else {}, aarch64, mpi[0] if mpi else None)
    return mctx.extension_metadata(reproducible = True)

offload = module_extension(
    implementation = _offload_impl,
    doc = "Chooses toolkits other than the pinned defaults. The root module's choice wins.",
    tag_classes = {
        "aarch64": tag_class(
            doc = "Chooses the libraries of one toolkit that [programs for aarch64](arm.md) link. Give one source of its files. Only the root module's are read.",
            attrs = {
                "archives": attr.string_dict(doc = "Archives or Debian packages for aarch64, from URL to SHA-256."),
                "lock": attr.label(doc = "A lock file of your own, in the format of the pinned ones."),
                "manifest": attr.string_dict(doc = "For CUDA, from the URL of one of NVIDIA's redistribution manifests to its SHA-256."),
                "name": attr.string(doc = "The name of the `offload.cuda` that they are for, if it is not the first."),
                "path": attr.string(doc = "An installation for aarch64, or a copy of one: absolute, or relative to the root module."),
                "toolkit": attr.string(doc = "`cuda`, `rocm`, `llvm` for OpenMP's runtimes, `opencl`, `sysroot`, or `mpi` with a `path`.", mandatory = True),
            },
        ),
        "cuda": _toolkit_tag(
            "Chooses the CUDA toolkit. Further uses add toolkits for `cuda_version` to choose.",
            "cuda",
            jetson = attr.bool(doc = "Takes Jetson's files for aarch64 from a manifest or an installation, and not those for servers."),
            manifest = attr.string_dict(doc = "From the URL of one of NVIDIA's redistribution manifests, such as `redistrib_12.5.1.json`, to its SHA-256."),
            name = attr.string(doc = "What `cuda_version` calls it. By default its pinned version, or else `default`."),
        ),
        "llvm": _toolkit_tag("Chooses clang and lld.", "llvm"),
        "mirror": tag_class(
            doc = "Tries mirrors first for the pinned packages. Only the root module may use it.",
            attrs = {
                "conda": attr.string(doc = "The URL of a conda-forge mirror: the folder that holds `linux-64/`."),
                "debian": attr.string(doc = "The URL of a Debian mirror: the folder that holds `pool/`."),
            },
        ),
        "mpi": tag_class(doc = "Takes the machine's own MPI as `@rules_offload//rules/libs:mpi`. Only the root module may use it.", attrs = MPI_ATTRS),
        "opencl": _toolkit_tag("Chooses OpenCL's headers, its loader and libclc.", "opencl"),
        "rocm": _toolkit_tag("Chooses the ROCm toolkit.", "rocm"),
        "sysroot": _toolkit_tag("Chooses the C and C++ libraries of `//rules:cc_toolchain`, in conda-forge's layout.", "sysroot"),
    },
)
