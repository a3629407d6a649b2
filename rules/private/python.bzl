"""What Python and its wheels ask of an extension module's name and run path."""

# Where NVIDIA's wheels put their libraries, below site-packages. From CUDA 13 the toolkit's own share the last folder.
# A module gets them all, since it may open a library at run time that its link does not name.
NVIDIA_FOLDERS = ["nvidia/{}/lib".format(name) for name in [
    "cublas",
    "cuda_cupti",
    "cuda_nvrtc",
    "cuda_runtime",
    "cudnn",
    "cufft",
    "cufile",
    "curand",
    "cusolver",
    "cusparse",
    "nccl",
    "npp",
    "nvjitlink",
    "nvjpeg",
    "nvshmem",
    "cu13",
]] + ["cutensor/lib"]

def is_identifier(name):
    """Tells whether a name is one that both Python and C take."""
    return name.replace("_", "a").isalnum() and not name[0].isdigit()

def wheel_run_path(package, folders):
    """Spells the run path by which an installed module finds its libraries.

    Args:
      package: the Python package that holds the module, such as `a.b`, or "" for none.
      folders: folders to search before NVIDIA's: below site-packages, or absolute.

    Returns:
      The folders, joined by colons. The first is the module's own.
    """
    parts = package.split(".") if package else []
    if not all([is_identifier(part) for part in parts]):
        fail("wheel_package is {}: give a Python package as an import spells it, such as \"kernels.attention\".".format(repr(package)))
    for folder in folders:
        if not folder or [character for character in ":,$".elems() if character in folder]:
            fail("wheel_library_folders has {}: give one folder below site-packages, such as \"torch/lib\", or an absolute one.".format(repr(folder)))
    top = "$ORIGIN/" + "../" * len(parts)
    return ":".join(["$ORIGIN"] + {folder if folder.startswith("/") else top + folder: None for folder in folders + NVIDIA_FOLDERS}.keys())
