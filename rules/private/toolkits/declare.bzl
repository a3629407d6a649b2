"""Declares the toolkit repositories, for the module extension and for WORKSPACE files alike."""

load("//rules/private/toolchains:cpus.bzl", "CPUS")
load("//rules/private/toolkits/catalogue:catalogue.bzl", "LIBRARIES")
load(":cuda_repository.bzl", "cuda_repository")
load(":hip_nvidia_repository.bzl", "hip_nvidia_repository")
load(":index_repository.bzl", "index_repository")
load(":library_repository.bzl", "library_repository")
load(":llvm_repository.bzl", "llvm_repository")
load(":mpi_repository.bzl", "mpi_repository")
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

# What a choice of toolkit may say. Only CUDA's has the last two.
CHOICE_KEYS = ["version", "lock", "path", "archives", "cpu", "manifest", "name"]

_IN_NAMES = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

def _origin(kind, version = "", lock = None, path = "", archives = {}, cpu = "", manifest = {}, **_name):
    if len([choice for choice in [version, lock, path, archives, manifest] if choice]) > 1:
        fail("offload.{} takes one of version, lock, path{}.".format(kind, ", archives and manifest" if kind == "cuda" else " and archives"))
    if len(manifest) > 1:
        fail("offload.cuda takes one manifest.")
    if cpu not in CPUS + [""]:
        fail("offload.{}(cpu = \"{}\"): give {}.".format(kind, cpu, " or ".join(CPUS)))
    if lock:
        return {"cpu": cpu, "lock": lock}
    if path or archives or manifest:
        return {"archives": archives, "cpu": cpu, "manifest": manifest, "path": path}
    version = version or PINNED[kind][0]
    others = ("manifest, " if kind == "cuda" else "") + "path or archives"
    if version not in PINNED[kind]:
        fail("offload.{}(version = \"{}\"): the pinned versions are {}. For another, use {}.".format(kind, version, ", ".join(sorted(PINNED[kind])), others))
    if cpu not in ["", "x86_64"]:
        fail("offload.{}(cpu = \"{}\"): the pinned toolkits are for x86_64. Use {}.".format(kind, cpu, others))
    return {"cpu": "x86_64", "lock": Label("//rules/private/toolkits:locks/{}-{}.json".format(kind, version))}

def choice_name(kind, choice):
    """Returns the name of a toolkit, given a dict whose keys are among CHOICE_KEYS."""
    unpinned = [key for key in ["lock", "path", "archives", "manifest"] if choice.get(key)]
    return choice.get("name") or ("default" if unpinned else choice.get("version") or PINNED[kind][0])

def _declare_toolkit(kind, suffix, origin):
    """Declares the repositories of one toolkit and of its libraries."""
    base = "offload_" + kind + suffix
    _REPOSITORY_RULES[kind](name = base, **origin)
    for name, library in LIBRARIES.items():
        for form, packages in [("", library["packages"]), ("_static", library["static_packages"])]:
            if packages and library["toolkit"] == kind:
                library_repository(name = "offload_" + name + form + suffix, base = base, library = name, static = bool(form), roots = "@{}//:roots.json".format(base), **origin)

def declare_toolkits(choices, mirrors, mpi = None):
    """Declares every repository. None is fetched until a target needs it.

    Args:
      choices: from a kind of toolkit to a list of dicts whose keys are among CHOICE_KEYS. The first is the default, and only CUDA has more.
      mirrors: from `conda` or `debian` to the URL of a mirror.
      mpi: the attributes of `offload.mpi`, or None if it is not used.
    """
    mpi_repository(name = "offload_mpi", chosen = mpi != None, **(mpi or {}))
    index, defaults = {}, {}
    for kind in PINNED:
        index[kind] = []
        for choice in choices.get(kind) or [{}]:
            name, origin = choice_name(kind, choice), dict(_origin(kind, **choice), mirrors = mirrors, toolkit = kind)
            if name.strip(_IN_NAMES):
                fail("offload.cuda(name = \"{}\"): make it of letters, digits, dots and dashes.".format(name))
            if name in [toolkit["name"] for toolkit in index[kind]]:
                fail("offload.cuda: two toolkits are called \"{}\". With `name`, give each toolkit a name of its own.".format(name))
            suffix = "-" + name if index[kind] else ""
            index[kind].append({"cpu": origin["cpu"], "name": name, "suffix": suffix})
            defaults.setdefault(kind, origin)
            _declare_toolkit(kind, suffix, origin)
    index_repository(name = "rules_offload_toolkits", toolkits = json.encode(index))
    libclc_repository(name = "offload_libclc", **defaults["opencl"])

    # Debian's packages of ROCm 6 leave out HIP's NVIDIA side, which an installation has.
    older = {"lock": Label("//rules/private/toolkits:locks/hip-nvidia-5.7.json")} if "lock" in defaults["rocm"] else {}
    hip_nvidia_repository(name = "offload_hip_nvidia", **(defaults["rocm"] | older))

    # conda-forge's LLVM has no offload runtime, where an installation has its own.
    runtimes = {"lock": Label("//rules/private/toolkits:locks/openmp-21.json")} if "lock" in defaults["llvm"] else {}
    openmp_repository(name = "offload_openmp", llvm = "@offload_llvm//:origin.json", **(defaults["llvm"] | runtimes))
