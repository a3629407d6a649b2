"""Writes the targets of CUDA's runtime and driver, for the BUILD file of a repository laid out by layout.bzl."""

load("//rules/private/toolkits/catalogue:catalogue.bzl", "LIBRARIES")
load(":library_targets.bzl", "LINKABLE", "glob_call", "shared_libraries", "target")
load(":origin.bzl", "lacks")

_ARCHIVE = "lib/libcudart_static.a"
_STUB = "lib/stubs/libcuda.so"

def _driver_targets(rctx, toolkit, deps):
    names = ["cuda_driver", "cuda_driver_loader"]
    if rctx.path(_STUB).exists:
        rctx.symlink(_STUB, "stubs/libcuda.so")
    elif toolkit:
        # A loader takes only the names from a stub, so that of any processor serves.
        return [target("alias", name, actual = repr(toolkit + ":cuda_driver_loader")) for name in names]
    driver = dict(tags = LINKABLE, stub = repr("stubs/libcuda.so"), when_absent = repr(LIBRARIES["cuda_driver"]["when_absent"]), deps = deps)
    return [target("vendor_library", names[0], **driver), target("vendor_library", names[1], always_lazy = "True", **driver)]

def runtime_targets(rctx, toolkit):
    """Returns the text of several rules.

    Args:
      rctx: the repository context.
      toolkit: the repository that has the compiler and its headers, as `@NAME//`, or "" for this one.

    Returns:
      A string.
    """
    deps, linkopts = repr([toolkit + ":cuda_headers"]), repr(LIBRARIES["cuda_runtime"]["linkopts"])
    shared_file = shared_libraries(rctx).get("cudart")
    static = dict(static_libraries = repr([_ARCHIVE])) if rctx.path(_ARCHIVE).exists else {}
    shared = dict(shared_libraries = repr([shared_file])) if shared_file else {}

    # Headers need the linkopts too: CUB's call dlopen, through NVTX.
    def runtime(name, files, wanted, **more):
        return target("vendor_library", name, deps = deps, linkopts = linkopts, **(files | more if files else {"missing": repr(lacks(rctx, wanted))}))

    return "".join(_driver_targets(rctx, toolkit, deps) + [
        # With both forms in one target, programs link the archive. Tests, whose libraries Bazel links as
        # shared objects that cannot see the archive's hidden symbols, get the shared runtime.
        runtime("cuda_runtime", static | shared, "lib/libcudart.so", tags = LINKABLE),
        runtime("cuda_runtime_static", static, _ARCHIVE, tags = LINKABLE),
        runtime("cuda_runtime_shared", shared, "lib/libcudart.so", replaces = repr(["cuda_runtime", "cuda_runtime_static"])),

        # NVIDIA's static libraries reach threads and the loader through this one.
        target("vendor_library", "culibos", tags = LINKABLE, static_libraries = glob_call(["lib/libculibos.a"]), linkopts = linkopts),
        target("device_runtime", "device_runtime", srcs = glob_call(["lib/libcudadevrt.a"])),
    ])
