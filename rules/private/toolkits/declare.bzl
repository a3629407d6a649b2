"""Declares the toolkit repositories, for the module extension and for WORKSPACE files alike."""

load("//rules/private/toolkits/catalogue:catalogue.bzl", "LIBRARIES")
load(":cuda_repository.bzl", "cuda_repository")
load(":hip_nvidia_repository.bzl", "hip_nvidia_repository")
load(":library_repository.bzl", "library_repository")
load(":llvm_repository.bzl", "llvm_repository")
load(":opencl_repository.bzl", "libclc_repository", "opencl_repository")
load(":openmp_repository.bzl", "openmp_repository")
load(":rocm_repository.bzl", "rocm_repository")
load(":sysroot_repository.bzl", "sysroot_repository")

# Each toolkit's pinned versions. The first is the default.
PINNED = {
    "cuda": ["12.9", "12.4", "12.6", "12.8", "13.0", "13.1", "13.2"],
    "llvm": ["21"],
    "opencl": ["3.0"],
    "rocm": ["6.4"],
    "sysroot": ["2.28"],
}

_REPOSITORY_RULES = {
    "cuda": cuda_repository,
    "llvm": llvm_repository,
    "opencl": opencl_repository,
    "rocm": rocm_repository,
    "sysroot": sysroot_repository,
}

def _origin(toolkit, version = "", lock = None, path = "", archives = {}, manifest = {}):
    if len([choice for choice in [version, lock, path, archives, manifest] if choice]) > 1:
        fail("offload.{} takes one of version, lock, path{}.".format(toolkit, ", archives and manifest" if toolkit == "cuda" else " and archives"))
    if len(manifest) > 1:
        fail("offload.cuda takes one manifest.")
    if path or archives or manifest:
        return {"archives": archives, "manifest": manifest, "path": path}
    version = version or PINNED[toolkit][0]
    if version not in PINNED[toolkit]:
        fail("offload.{}(version = \"{}\"): the pinned versions are {}. For another, use {}path or archives.".format(toolkit, version, ", ".join(sorted(PINNED[toolkit])), "manifest, " if toolkit == "cuda" else ""))
    return {"lock": lock or Label("//rules/private/toolkits:locks/{}-{}.json".format(toolkit, version))}

def declare_toolkits(choices, mirrors):
    """Declares every repository. None is fetched until a target needs it.

    Args:
      choices: from a toolkit's name to a dict with at most one of `version`, `lock`, `path`, `archives` and, for CUDA, `manifest`.
      mirrors: from `conda` or `debian` to the URL of a mirror.
    """
    origins = {
        toolkit: dict(_origin(toolkit, **choices.get(toolkit, {})), mirrors = mirrors, toolkit = toolkit)
        for toolkit in PINNED
    }
    for toolkit, declare in _REPOSITORY_RULES.items():
        declare(name = "offload_" + toolkit, **origins[toolkit])
    libclc_repository(name = "offload_libclc", **origins["opencl"])

    # Debian's packages of ROCm 6 leave out HIP's NVIDIA side, which an installation has.
    older = {"lock": Label("//rules/private/toolkits:locks/hip-nvidia-5.7.json")} if "lock" in origins["rocm"] else {}
    hip_nvidia_repository(name = "offload_hip_nvidia", **(origins["rocm"] | older))

    # conda-forge's LLVM has no offload runtime, where an installation has its own.
    runtimes = {"lock": Label("//rules/private/toolkits:locks/openmp-21.json")} if "lock" in origins["llvm"] else {}
    openmp_repository(name = "offload_openmp", llvm = "@offload_llvm//:origin.json", **(origins["llvm"] | runtimes))
    for name, library in LIBRARIES.items():
        for suffix, packages in [("", library["packages"]), ("_static", library["static_packages"])]:
            if packages:
                library_repository(
                    name = "offload_" + name + suffix,
                    library = name,
                    static = bool(suffix),
                    roots = "@offload_{}//:roots.json".format(library["toolkit"]),
                    **origins[library["toolkit"]]
                )
