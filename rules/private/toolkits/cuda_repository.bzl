"""The CUDA toolkit as a repository."""

load("//rules/private/toolchains:cuda_toolkit.bzl", "CUDA_FILES")
load("//rules/private/toolkits/catalogue:catalogue.bzl", "LIBRARIES")
load(":cuda_runtime.bzl", "runtime_targets")
load(":layout.bzl", "defined_number", "link_folders", "link_headers_and_libraries", "require")
load(":library_targets.bzl", "BUILD_HEADER", "bundled_library_targets", "glob_call", "header_globs", "target")
load(":origin.bzl", "TOOLKIT_ATTRS", "obtain", "record_roots")

_TOOLS = ["nvcc", "nvcc.profile", "cudafe++", "ptxas", "fatbinary", "nvlink"]

# What else a toolkit must have, and which of NVIDIA's archives holds it. Before CUDA 13, cuda_nvcc holds the files of cuda_crt and libnvvm.
_NEEDED = {
    "include/crt/host_config.h": "cuda_crt",
    "include/cuda_runtime.h": "cuda_cudart",
    "lib/libcudadevrt.a": "cuda_cudart",
    "lib/libcudart.so": "cuda_cudart",
    "lib/libcudart_static.a": "cuda_cudart",
    "nvvm/bin/cicc": "libnvvm",
    "nvvm/libdevice/libdevice.10.bc": "libnvvm",
}

_BASE_LIBRARIES = ["cuda_headers", "cuda_runtime", "cuda_driver"]

def _cuda_repository_impl(rctx):
    roots = obtain(rctx)

    # nvcc finds its helpers relative to the link by which it was started.
    for tool in _TOOLS:
        rctx.symlink(require(rctx, roots, ["bin/" + tool], "cuda_nvcc"), "bin/" + tool)
    link_folders(rctx, roots, ["nvvm"], "nvvm")
    link_headers_and_libraries(rctx, roots)
    here = [rctx.path(".")]
    for needed, archive in _NEEDED.items():
        require(rctx, here, [needed], archive)
    rctx.symlink(require(rctx, roots, ["bin/crt/link.stub"]), "bin/crt/link.stub")

    version = defined_number(rctx.read(require(rctx, here, ["include/cuda.h"])), "CUDA_VERSION")
    rctx.file("roots.json", json.encode(record_roots(rctx, roots)))
    rctx.file("BUILD.bazel", "".join([
        "load(\"{}\", \"cuda_toolkit\")\n".format(Label("//rules:toolchains.bzl")),
        BUILD_HEADER,
        target(
            "cuda_toolkit",
            "toolkit",
            version = repr("{}.{}".format(version // 1000, version % 1000 // 10)),
            files = repr(CUDA_FILES) + " + " + glob_call(["nvvm/lib64/libnvvm.so*"]),
            libraries = repr({name: ":" + name for name in ["cuda_headers", "cuda_runtime"]}),
        ),
        target("neutral_libraries", "neutral_libraries", libraries = repr({"cuda_thrust": ":cuda_thrust"})),

        # Thrust and CUB are half of the files, which plain C++ that only calls the runtime can do without.
        target("vendor_library", "cuda_headers", hdrs = glob_call(["include/**"], header_globs(LIBRARIES["cuda_thrust"]) + ["include/cccl/**"])),
        runtime_targets(rctx, toolkit = ""),
        bundled_library_targets(rctx, "cuda", but = _BASE_LIBRARIES),
    ]))

cuda_repository = repository_rule(
    implementation = _cuda_repository_impl,
    doc = "Holds nvcc, its helpers, the runtime and the header-only libraries.",
    attrs = TOOLKIT_ATTRS,
)
