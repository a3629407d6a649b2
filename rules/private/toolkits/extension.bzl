"""The module extension that chooses toolkits."""

load(":declare.bzl", "PINNED", "declare_toolkits")

def _toolkit_tag(doc, toolkit, **more):
    return tag_class(
        doc = doc + " Give one attribute.",
        attrs = more | {
            "archives": attr.string_dict(doc = "Archives or Debian packages as the vendor ships them, from URL to SHA-256."),
            "lock": attr.label(doc = "A lock file of your own, in the format of the pinned ones."),
            "path": attr.string(doc = "An installation: absolute, or relative to the root module, which alone may give it."),
            "version": attr.string(doc = "A pinned version: {}.".format(", ".join(["`%s`" % version for version in sorted(PINNED[toolkit])]))),
        },
    )

def _first_tag(mctx, name):
    """Returns the tag of the module nearest to the root, or None."""
    for module in mctx.modules:
        tags = getattr(module.tags, name)
        if len(tags) > 1:
            fail("module {} uses offload.{} {} times. Keep one.".format(module.name, name, len(tags)))
        if tags and not module.is_root and (name == "mirror" or tags[0].path):
            # It describes the machine of that module's authors. Failing would make the module unusable.
            # buildifier: disable=print
            print("offload.{}{} of module {} is ignored, since only the root module may give it.".format(name, "" if name == "mirror" else "(path = ...)", module.name))
        elif tags:
            return tags[0]
    return None

def _offload_impl(mctx):
    choices = {}
    for toolkit in PINNED:
        tag = _first_tag(mctx, toolkit)
        if tag:
            choices[toolkit] = {"archives": tag.archives, "lock": tag.lock, "manifest": getattr(tag, "manifest", {}), "path": tag.path, "version": tag.version}
    mirror = _first_tag(mctx, "mirror")
    declare_toolkits(choices, {"conda": mirror.conda, "debian": mirror.debian} if mirror else {})
    return mctx.extension_metadata(reproducible = True)

offload = module_extension(
    implementation = _offload_impl,
    doc = "Chooses toolkits other than the pinned defaults. The root module's choice wins.",
    tag_classes = {
        "cuda": _toolkit_tag(
            "Chooses the CUDA toolkit.",
            "cuda",
            manifest = attr.string_dict(doc = "From the URL of one of NVIDIA's redistribution manifests, such as `redistrib_12.5.1.json`, to its SHA-256."),
        ),
        "llvm": _toolkit_tag("Chooses clang and lld.", "llvm"),
        "mirror": tag_class(
            doc = "Tries mirrors first for the pinned packages. Only the root module may use it.",
            attrs = {
                "conda": attr.string(doc = "The URL of a conda-forge mirror: the folder that holds `linux-64/`."),
                "debian": attr.string(doc = "The URL of a Debian mirror: the folder that holds `pool/`."),
            },
        ),
        "opencl": _toolkit_tag("Chooses OpenCL's headers, its loader and libclc.", "opencl"),
        "rocm": _toolkit_tag("Chooses the ROCm toolkit.", "rocm"),
        "sysroot": _toolkit_tag("Chooses the C and C++ libraries of `//rules:cc_toolchain`, in conda-forge's layout.", "sysroot"),
    },
)
