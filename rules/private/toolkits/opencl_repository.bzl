"""OpenCL's headers and loader, and libclc, as two repositories: only PTX needs the second."""

load(":layout.bzl", "find", "library_folders", "link_folders", "require")
load(":library_targets.bzl", "BUILD_HEADER", "library_target")
load(":origin.bzl", "TOOLKIT_ATTRS", "obtain", "toolkit_cpu")

# The loader is Debian's. conda-forge's looks for drivers in its own prefix, and not in /etc/OpenCL/vendors.
_HOST_PACKAGES = ["opencl-c-headers", "opencl-clhpp-headers", "ocl-icd-libopencl1"]
_LIBCLC_PACKAGES = ["libclc-19"]

def _opencl_repository_impl(rctx):
    roots = obtain(rctx, _HOST_PACKAGES)
    link_folders(rctx, roots, ["include/CL"], "include/CL")
    loader = find(library_folders(rctx, roots, ["lib/{}-linux-gnu".format(toolkit_cpu(rctx)), "lib64", "lib"]), ["libOpenCL.so.1"])
    if loader:
        rctx.symlink(loader, "lib/libOpenCL.so.1")
    rctx.file("BUILD.bazel", BUILD_HEADER + library_target(rctx, "opencl"))

opencl_repository = repository_rule(
    implementation = _opencl_repository_impl,
    doc = "Holds the host's headers, and the loader that finds the machine's OpenCL drivers.",
    attrs = TOOLKIT_ATTRS,
)

def _libclc_repository_impl(rctx):
    rctx.symlink(require(rctx, obtain(rctx, _LIBCLC_PACKAGES), [folder + "/clc/nvptx64--nvidiacl.bc" for folder in ["lib", "lib64", "share"]]), "nvptx64.bc")
    rctx.file("BUILD.bazel", "exports_files([\"nvptx64.bc\"])\n")

libclc_repository = repository_rule(
    implementation = _libclc_repository_impl,
    doc = "Holds OpenCL's built-in functions for NVIDIA GPUs.",
    attrs = TOOLKIT_ATTRS,
)
