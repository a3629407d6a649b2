"""The runtime of CUDA or ROCm for another processor than the toolkit's, as a repository."""

load(":cuda_runtime.bzl", "runtime_targets")
load(":layout.bzl", "link_headers_and_libraries")
load(":library_targets.bzl", "BUILD_HEADER", "bundled_library_targets")
load(":origin.bzl", "TOOLKIT_ATTRS", "obtain", "record_roots")

def _cross_repository_impl(rctx):
    # A manifest also lists compilers for that processor.
    roots = obtain(rctx, ["cuda-cudart", "cuda-culibos"] if rctx.attr.manifest else None)
    link_headers_and_libraries(rctx, roots)
    rctx.file("roots.json", json.encode(record_roots(rctx, roots)))
    targets = runtime_targets(rctx, "@{}//".format(rctx.attr.compilers)) if rctx.attr.toolkit == "cuda" else bundled_library_targets(rctx, "rocm", but = [])
    rctx.file("BUILD.bazel", BUILD_HEADER + targets)

cross_repository = repository_rule(
    implementation = _cross_repository_impl,
    doc = "Holds a runtime that programs link, and no compiler.",
    attrs = TOOLKIT_ATTRS | {"compilers": attr.string(doc = "The toolkit's own repository.", mandatory = True)},
)
