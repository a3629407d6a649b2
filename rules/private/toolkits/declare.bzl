"""Declares the toolkit repositories, for the module extension and for WORKSPACE files alike."""

load("//rules/private/tables:versions.bzl", "PINNED")
load("//rules/private/toolchains:cpus.bzl", "CPUS", "FOR_AARCH64")
load("//rules/private/toolkits/catalogue:catalogue.bzl", "LIBRARIES")
load(":cross_repository.bzl", "cross_repository")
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

_REPOSITORY_RULES = {
    "cuda": cuda_repository,
    "llvm": llvm_repository,
    "opencl": opencl_repository,
    "rocm": rocm_repository,
    "sysroot": sysroot_repository,
}

# From a toolkit's pinned major version to the lock file of its libraries for aarch64.
_PINNED_FOR_AARCH64 = {
    "cuda": {"12": "cuda-12"},
    "llvm": {"21": "openmp-21"},
    "opencl": {"3": "opencl-3.0"},
    "rocm": {"6": "rocm-6.4"},
    "sysroot": {"2": "sysroot-2.28"},
}

# What a choice of toolkit may say. Only CUDA's has the last three.
CHOICE_KEYS = ["version", "lock", "path", "archives", "cpu", "manifest", "name", "jetson"]

AARCH64_KEYS = ["toolkit", "name", "lock", "path", "archives", "manifest"]

_FILE_KEYS = ["lock", "path", "archives", "manifest"]

_IN_NAMES = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

def _origin(kind, version = "", lock = None, path = "", archives = {}, cpu = "", manifest = {}, **_others):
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
        fail("offload.{}(cpu = \"{}\"): the pinned compilers run on x86_64, and build for aarch64 too. To run on aarch64, use {}.".format(kind, cpu, others))
    return {"cpu": "x86_64", "lock": Label("//rules/private/toolkits:locks/{}-{}.json".format(kind, version))}

def choice_name(kind, choice):
    """Returns the name of a toolkit, given a dict whose keys are among CHOICE_KEYS."""
    unpinned = [key for key in _FILE_KEYS if choice.get(key)]
    return choice.get("name") or ("default" if unpinned else choice.get("version") or PINNED[kind][0])

def _aarch64_origin(kind, choice, origin, given):
    """Chooses a toolkit's libraries for cross builds: those `given` by offload.aarch64, the pinned ones, or else those that its own origin has."""
    files = {key: origin.get(key) for key in _FILE_KEYS}
    if given:
        files = {key: given.get(key) for key in _FILE_KEYS}
        if len([key for key in files if files[key]]) != 1 or files["manifest"] and (kind != "cuda" or len(files["manifest"]) > 1):
            fail("offload.aarch64(toolkit = \"{}\") takes one of lock, path{}.".format(kind, ", archives and manifest" if kind == "cuda" else " and archives"))
    elif not [key for key in _FILE_KEYS if choice.get(key)]:
        lock = _PINNED_FOR_AARCH64[kind].get((choice.get("version") or PINNED[kind][0]).partition(".")[0])
        files = {"lock": lock and Label("//rules/private/toolkits:locks/{}-aarch64.json".format(lock))}
    rest = {key: value for key, value in origin.items() if key not in _FILE_KEYS}
    return rest | {key: value for key, value in files.items() if value} | {"cpu": "aarch64", "cross": True, "own_tag": bool(given)}

def _declare_libraries(kind, suffix, origin):
    base = "offload_" + kind + suffix
    for name, library in LIBRARIES.items():
        for form, packages in [("", library["packages"]), ("_static", library["static_packages"])]:
            if packages and library["toolkit"] == kind:
                library_repository(name = "offload_" + name + form + suffix, base = base, library = name, static = bool(form), roots = "@{}//:roots.json".format(base), **origin)

def _declare_toolkit(kind, suffix, origin, for_aarch64):
    """Declares the repositories of one toolkit and of its libraries."""
    base = "offload_" + kind + suffix
    _REPOSITORY_RULES[kind](name = base, **origin)
    _declare_libraries(kind, suffix, origin)
    if kind == "llvm":
        openmp_repository(name = "offload_openmp" + FOR_AARCH64, llvm = "@offload_llvm//:origin.json", **for_aarch64)
    elif kind in ["cuda", "rocm"]:
        cross_repository(name = base + FOR_AARCH64, compilers = base, **for_aarch64)
    else:
        _REPOSITORY_RULES[kind](name = base + FOR_AARCH64, **for_aarch64)
    _declare_libraries(kind, suffix + FOR_AARCH64, for_aarch64)

def _by_toolkit(aarch64, choices):
    """Returns a dict from a toolkit's kind and name to the first entry of `aarch64` that is for it."""
    found = {}
    for given in aarch64:
        kind = given.get("toolkit")
        if kind not in PINNED:
            fail("offload.aarch64(toolkit = {}): give one of {}.".format(repr(kind), ", ".join(sorted(PINNED.keys() + ["mpi"]))))
        names = [choice_name(kind, choice) for choice in choices.get(kind) or [{}]]
        name = given.get("name") or names[0]
        if name not in names:
            fail("offload.aarch64(name = \"{}\"): no offload.{} has that name. Give one of {}.".format(name, kind, ", ".join(names)))
        if found.setdefault((kind, name), given) != given:
            fail("offload.aarch64 is used twice for {} {}. Keep one.".format(kind, name))
    return found

def _declare_mpi(mpi, for_aarch64):
    """Declares the MPI of each processor. Without one of its own, aarch64 has the other, which serves on an Arm machine."""
    if len(for_aarch64) > 1 or [given for given in for_aarch64 if [key for key in _FILE_KEYS if given.get(key)] != ["path"]]:
        fail("offload.aarch64(toolkit = \"mpi\") takes a path, and is used once.")
    mpi_repository(name = "offload_mpi", chosen = mpi != None, **(mpi or {}))
    if for_aarch64:
        mpi = {"is_copy": True, "path": for_aarch64[0]["path"]}
    mpi_repository(name = "offload_mpi" + FOR_AARCH64, chosen = mpi != None, cross = True, **(mpi or {}))

def declare_toolkits(choices, mirrors, aarch64, mpi):
    """Declares every repository. None is fetched until a target needs it.

    Args:
      choices: from a kind of toolkit to a list of dicts whose keys are among CHOICE_KEYS. The first is the default, and only CUDA has more.
      mirrors: from `conda` or `debian` to the URL of a mirror.
      aarch64: a list of dicts whose keys are among AARCH64_KEYS.
      mpi: the attributes of `offload.mpi`, or None if it is not used.
    """
    _declare_mpi(mpi, [given for given in aarch64 if given.get("toolkit") == "mpi"])
    aarch64 = [given for given in aarch64 if given.get("toolkit") != "mpi"]
    index, defaults, cross = {}, {}, _by_toolkit(aarch64, choices)
    for kind in PINNED:
        index[kind] = []
        for choice in choices.get(kind) or [{}]:
            name, origin = choice_name(kind, choice), dict(_origin(kind, **choice), jetson = choice.get("jetson", False), mirrors = mirrors, toolkit = kind)
            if name.strip(_IN_NAMES):
                fail("offload.cuda(name = \"{}\"): make it of letters, digits, dots and dashes.".format(name))
            if name in [toolkit["name"] for toolkit in index[kind]]:
                fail("offload.cuda: two toolkits are called \"{}\". With `name`, give each toolkit a name of its own.".format(name))
            given = cross.get((kind, name))
            if origin["jetson"] and "lock" in origin and not given:
                fail("offload.cuda(jetson = True): the pinned libraries for aarch64 are for servers. Name Jetson's with manifest, path or offload.aarch64.")
            suffix = "-" + name if index[kind] else ""
            index[kind].append({"aarch64_is_given": bool(given), "cpu": origin["cpu"], "name": name, "suffix": suffix})
            defaults.setdefault(kind, origin)
            _declare_toolkit(kind, suffix, origin, _aarch64_origin(kind, choice, origin, given))
    index_repository(name = "rules_offload_toolkits", toolkits = json.encode(index))
    libclc_repository(name = "offload_libclc", **defaults["opencl"])

    # Debian's packages of ROCm 6 leave out HIP's NVIDIA side, which an installation has.
    older = {"lock": Label("//rules/private/toolkits:locks/hip-nvidia-5.7.json")} if "lock" in defaults["rocm"] else {}
    hip_nvidia_repository(name = "offload_hip_nvidia", **(defaults["rocm"] | older))

    # conda-forge's LLVM has no offload runtime, where an installation has its own.
    runtimes = {"lock": Label("//rules/private/toolkits:locks/openmp-21.json")} if "lock" in defaults["llvm"] else {}
    openmp_repository(name = "offload_openmp", llvm = "@offload_llvm//:origin.json", **(defaults["llvm"] | runtimes))
