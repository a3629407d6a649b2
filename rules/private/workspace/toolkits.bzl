"""Chooses toolkits from a WORKSPACE file."""

load("//rules/private/toolkits:declare.bzl", "AARCH64_KEYS", "CHOICE_KEYS", "declare_toolkits")
load("//rules/private/toolkits:mpi_repository.bzl", "MPI_ATTRS")

def _check_keys(argument, given, known):
    if type(given) != "dict" or [key for key in given if key not in known]:
        fail("offload_toolkits({} = {}): give a dict whose keys are among {}.".format(argument, repr(given), ", ".join(known)))

# buildifier: disable=unnamed-macro
def offload_toolkits(cuda = {}, rocm = {}, llvm = {}, sysroot = {}, mirror = {}, opencl = {}, aarch64 = [], mpi = None):
    """Declares the toolkits and registers them as toolchains. None is fetched until a target needs it.

    Each argument holds the attributes of the `offload` extension's tag of the same name, as in
    `offload_toolkits(cuda = {"version": "13.0"}, rocm = {"path": "/opt/rocm"})`.

    Args:
      cuda: one of `version`, `lock`, `path`, `archives` and `manifest`. By default, the pinned CUDA. A list of such dicts gives several.
      rocm: the same for ROCm, which has no `manifest`.
      llvm: the same for clang and lld.
      sysroot: the same for the libraries of `//rules:cc_toolchain`.
      mirror: `conda` and `debian`, the URLs of mirrors that hold the pinned packages.
      opencl: the same for OpenCL's headers, its loader and libclc.
      aarch64: a list of dicts, each of which chooses one toolkit's libraries for programs on that processor.
      mpi: `{}` for the MPI on `PATH`, or one of `wrapper` and `path`.
    """
    choices = {"cuda": cuda if type(cuda) == "list" else [cuda], "llvm": [llvm], "opencl": [opencl], "rocm": [rocm], "sysroot": [sysroot]}
    for kind, toolkits in choices.items():
        for choice in toolkits:
            _check_keys(kind, choice, CHOICE_KEYS if kind == "cuda" else CHOICE_KEYS[:-3])
    _check_keys("mirror", mirror, ["conda", "debian"])
    for given in aarch64:
        _check_keys("aarch64", given, AARCH64_KEYS)
    _check_keys("mpi", {} if mpi == None else mpi, MPI_ATTRS.keys())
    declare_toolkits(choices, mirror, aarch64, mpi)
    native.register_toolchains(*[str(Label("//rules/private/{}:all".format(package))) for package in ["programs", "toolchains"]])
