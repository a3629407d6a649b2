"""Declares the labels of `//rules/libs` from the catalogue."""

load("@rules_offload_toolkits//:toolkits.bzl", "in_toolkit")
load("//rules/private/rules:offload_condition.bzl", "requires")
load("//rules/private/rules:vendor_library.bzl", "neutral_library")
load("//rules/private/toolchains:cpus.bzl", "FOR_AARCH64")
load("//rules/private/toolchains:declared.bzl", "follow_toolkit", "for_target_cpu")
load("//rules/private/toolchains:given_library.bzl", "given_library")
load("//rules/private/toolkits/catalogue:catalogue.bzl", "LIBRARIES")

_CONDITIONS = {
    "cuda": (Label("//rules:has_nvidia"), "NVIDIA_GPU"),
    "opencl": (Label("//rules/private/opencl:source.reachable"), "OpenCL_device"),
    "rocm": (Label("//rules:has_amd"), "AMD_GPU"),
}

def _replaceable(name):
    """Declares NAME as a flag, so that a build can point it elsewhere, with NAME.default as its default."""
    native.label_flag(name = name, build_setting_default = name + ".default", tags = ["manual"])

def _alias(name, actual, toolkit):
    # The alias is incompatible itself, because one that inherits it from below has fetched its toolkit by then.
    native.alias(name = name, actual = actual, tags = ["manual"], target_compatible_with = requires(*_CONDITIONS[toolkit]))

def _from_toolkit(name, repository, toolkit, has_code):
    """Returns the label of a library of the toolchain that Bazel resolves."""
    if toolkit == "opencl":
        return for_target_cpu(toolkit, repository, name)
    given_library(
        name = name + ".given",
        library = name,
        replaces = ["cuda_runtime.given", "cuda_runtime_static.given"] if name == "cuda_runtime_shared" else [],
        tags = ["LINKABLE_MORE_THAN_ONCE", "manual"],
        toolkit = "//rules/private/toolchains:" + toolkit,
    )
    follow_toolkit(name + ".resolved", toolkit, repository, name, name + ".given", has_code)
    return name + ".resolved"

def _label(name, repository, toolkit, has_code = True):
    if toolkit == "mpi":  # which needs no GPU, and follows no toolchain
        own, cross = [in_toolkit("@{}{}//:{}".format(repository, ending, name)) for ending in ["", FOR_AARCH64]]
        native.alias(name = name + ".default", actual = select({Label("@platforms//cpu:aarch64"): cross, "//conditions:default": own}), tags = ["manual"])
        _replaceable(name)
        return
    actual = _from_toolkit(name, repository, toolkit, has_code)
    if name == "hip_runtime":
        _alias(name + ".amd", actual, toolkit)
        _alias(name + ".nvidia", "@offload_hip_nvidia//:hip_runtime", "cuda")
        by_platform = select({Label("//rules:hip_on_nvidia"): name + ".nvidia", "//conditions:default": name + ".amd"})
        native.alias(name = name + ".default", actual = by_platform, tags = ["manual"])
    else:
        _alias(name + ".default", actual, toolkit)
    _replaceable(name)

# buildifier: disable=unnamed-macro
def library_labels():
    """Declares a label for each entry of the catalogue, each `_static` form and each neutral name."""
    for name, library in LIBRARIES.items():
        _label(name, "offload_" + (name if library["packages"] else library["toolkit"]), library["toolkit"], bool(library["shared"] or library["stub"]))
        if library["static"]:
            _label(name + "_static", "offload_" + (name + "_static" if library["static_packages"] else library["toolkit"]), library["toolkit"])
    _label("cuda_runtime_shared", "offload_cuda", "cuda")
    for name in {library["neutral_name"]: None for library in LIBRARIES.values() if library["neutral_name"]}:
        neutral_library(name = name + ".default", neutral_name = name, tags = ["manual"])
        _replaceable(name)
