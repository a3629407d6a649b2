"""The headers that map HIP onto CUDA, as a repository."""

load(":layout.bzl", "link_headers_and_libraries", "require")
load(":library_targets.bzl", "BUILD_HEADER", "glob_call", "target")
load(":origin.bzl", "TOOLKIT_ATTRS", "obtain")

def _hip_nvidia_repository_impl(rctx):
    link_headers_and_libraries(rctx, obtain(rctx))
    require(rctx, [rctx.path(".")], ["include/hip/nvidia_detail"])
    rctx.file("BUILD.bazel", BUILD_HEADER + target(
        "vendor_library",
        "hip_runtime",
        hdrs = glob_call(["include/hip/**"]),
        defines = repr(["__HIP_PLATFORM_NVIDIA__"]),
        deps = repr([str(Label("//rules/libs:cuda_runtime"))]),
    ))

hip_nvidia_repository = repository_rule(
    implementation = _hip_nvidia_repository_impl,
    doc = "Holds HIP's headers for `hip_platform=nvidia`. No HIP library is linked there.",
    attrs = TOOLKIT_ATTRS,
)
