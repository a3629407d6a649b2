"""Takes CUDA from one of NVIDIA's redistribution manifests, which lists an archive for each component."""

load(":download.bzl", "download_checked")

# The components of the toolkit itself. No release has them all, since some were split off or renamed.
_BASE = ["cuda_nvcc", "cuda_cudart", "cuda_cccl", "cccl", "cuda_crt", "libnvvm", "cuda_culibos", "cuda_nvtx", "cuda_profiler_api"]

# The packages of conda-forge whose component is not named after them.
_COMPONENTS = {"cuda-nvml-dev": "cuda_nvml_dev", "ptx-compiler-of-nvjitlink": "libnvptxcompiler"}

def _component(package):
    """Returns the component that holds the files of one of conda-forge's packages."""
    if package in _COMPONENTS:
        return _COMPONENTS[package]
    for suffix in ["_linux-64", "-dev", "-static"]:
        package = package.removesuffix(suffix)
    return package.replace("-", "_")

def _listed(url, components, names, platform):
    folder = url.partition("?")[0].rpartition("/")[0]
    listed = [components[name][platform] for name in names if platform in components.get(name, {})]
    return {folder + "/" + archive["relative_path"]: archive["sha256"] for archive in listed}

def manifest_archives(rctx, cpu, packages):
    """Reads the manifest of a toolkit.

    Args:
      rctx: the repository context, of a rule with TOOLKIT_ATTRS.
      cpu: the processor that the toolkit is for.
      packages: the packages that a library has in a lock file, or None for the toolkit itself.

    Returns:
      A dict from the URL of an archive to its SHA-256.
    """
    url, sha256 = rctx.attr.manifest.items()[0]
    download_checked(rctx, url, sha256, "manifest.json", "the manifest of offload.cuda", "Correct `manifest`.")
    components = json.decode(rctx.read("manifest.json"), default = None)
    platform = "linux-sbsa" if cpu == "aarch64" and not rctx.attr.jetson else "linux-" + cpu
    names = [_component(package) for package in packages] if packages else _BASE
    if rctx.attr.cross and type(components) == "dict":
        return _listed(url, components, names, platform)
    if type(components) != "dict" or platform not in components.get("cuda_nvcc", {}):
        fail("{} lists no cuda_nvcc for {}. Give offload.cuda one of NVIDIA's files named like redistrib_12.6.3.json.".format(url, platform))
    if packages and platform not in components.get(names[0], {}):
        fail("{} lists no {} for {}. Import it with library_import, and point its label in @rules_offload//rules/libs at that.".format(url, names[0], platform))
    return _listed(url, components, names, platform)
