"""The ROCm toolkit as a repository."""

load(":layout.bzl", "defined_number", "link_headers_and_libraries", "require")
load(":library_targets.bzl", "BUILD_HEADER", "bundled_library_targets", "glob_call", "target")
load(":origin.bzl", "TOOLKIT_ATTRS", "children", "obtain", "record_roots")

def _device_libraries(rctx, roots):
    """Finds the bitcode folder, which ROCm has moved into its clang's resource folder."""
    in_clang = [
        "lib/llvm/lib/clang/{}/lib/amdgcn/bitcode".format(version.basename)
        for root in roots
        for version in children(rctx, root.get_child("lib/llvm/lib/clang"))
    ]
    return require(rctx, roots, ["amdgcn/bitcode", "lib/amdgcn/bitcode", "lib/llvm/amdgcn/bitcode"] + in_clang)

def _rocm_repository_impl(rctx):
    roots = obtain(rctx)
    link_headers_and_libraries(rctx, roots)
    require(rctx, [rctx.path(".")], ["include/hip/hip_runtime.h"])
    rctx.symlink(_device_libraries(rctx, roots), "amdgcn/bitcode")
    version_file = require(rctx, roots, ["share/hip/version", "bin/.hipVersion"])
    rctx.symlink(version_file, "share/hip/version")
    version = rctx.read(version_file)

    rctx.file("roots.json", json.encode(record_roots(rctx, roots)))
    rctx.file("BUILD.bazel", "".join([
        "load(\"{}\", \"rocm_toolkit\")\n".format(Label("//rules:toolchains.bzl")),
        BUILD_HEADER,
        target(
            "rocm_toolkit",
            "toolkit",
            version = repr("{}.{}".format(defined_number(version, "HIP_VERSION_MAJOR"), defined_number(version, "HIP_VERSION_MINOR"))),
            version_file = repr("share/hip/version"),
            device_libraries = glob_call(["amdgcn/bitcode/*.bc"]),
        ),
        target("neutral_libraries", "neutral_libraries", libraries = repr({"rocthrust": ":rocthrust"} if rctx.path("include/thrust").exists else {})),
        bundled_library_targets(rctx, "rocm", but = []),
    ]))

rocm_repository = repository_rule(
    implementation = _rocm_repository_impl,
    doc = "Holds HIP's headers and runtime, the device libraries and the header-only libraries.",
    attrs = TOOLKIT_ATTRS,
)
