"""LLVM as a repository."""

load("//rules/private/toolchains:cpus.bzl", "FOR_AARCH64")
load(":cc_toolchain.bzl", "CC_TOOLS")
load(":layout.bzl", "find", "require")
load(":library_targets.bzl", "glob_call", "shared_libraries", "target")
load(":origin.bzl", "TOOLKIT_ATTRS", "children", "obtain", "record_roots")

# What clang and lld load from beside themselves, in the builds that link them dynamically.
_SHARED_LIBRARIES = ["LLVM", "clang-cpp", "stdc++", "gcc_s", "xml2", "iconv", "icuuc", "icudata", "z", "zstd"]

def _resource_folder(rctx, roots):
    versions = [
        folder
        for root in roots
        for folder in children(rctx, root.get_child("lib/clang"))
        if folder.basename.isdigit() and folder.get_child("include/stddef.h").exists
    ]
    if not versions:
        require(rctx, roots, ["lib/clang/VERSION/include"])
    return max(versions, key = lambda folder: int(folder.basename))

def _llvm_repository_impl(rctx):
    roots = obtain(rctx)
    resources = _resource_folder(rctx, roots)
    major = resources.basename
    rctx.symlink(resources.get_child("include"), "lib/clang/{}/include".format(major))
    for tool in ["clang", "ld.lld"]:
        rctx.symlink(require(rctx, roots, ["bin/" + tool, "bin/{}-{}".format(tool, major)]), "bin/" + tool)

    # Only the C++ toolchain needs the rest, so a toolkit may lack them.
    for tool in CC_TOOLS.values():
        found = find(roots, ["bin/" + tool, "bin/{}-{}".format(tool, major)])
        if found and not rctx.path("bin/" + tool).exists:
            rctx.symlink(found, "bin/" + tool)
    library_folder = find(roots, ["lib"])
    for entry in children(rctx, library_folder):
        if entry.basename.partition(".so.")[0][len("lib"):] in _SHARED_LIBRARIES and entry.exists:
            rctx.symlink(entry, "lib/" + entry.basename)
    libraries = shared_libraries(rctx)
    compiler = dict(builtin_headers = repr("lib/clang/{}/include".format(major)), shared_libraries = repr(libraries.values()))

    rctx.file("origin.json", json.encode({"major": major, "roots": record_roots(rctx, roots)}))
    rctx.file("BUILD.bazel", "".join([
        "load(\"{}\", \"llvm_cc_toolchain\")\n".format(Label(":cc_toolchain.bzl")),
        "load(\"{}\", \"llvm_toolkit\")\n".format(Label("//rules:toolchains.bzl")),
        "\npackage(default_visibility = [\"//visibility:public\"])\n",
        target(
            "llvm_toolkit",
            "toolkit",
            version = repr(major),
            clang = repr("bin/clang"),
            lld = repr("bin/ld.lld"),
            shared_libraries = repr(libraries.values()),
            builtin_headers = glob_call(["lib/clang/{}/include/**".format(major)]),
        ),
        target("llvm_cc_toolchain", "cc", cpu = repr("x86_64"), sysroot = repr("offload_sysroot"), **compiler),
        target("llvm_cc_toolchain", "cc_aarch64", cpu = repr("aarch64"), sysroot = repr("offload_sysroot" + FOR_AARCH64), **compiler),
    ]))

llvm_repository = repository_rule(
    implementation = _llvm_repository_impl,
    doc = "Holds clang and lld.",
    attrs = TOOLKIT_ATTRS,
)
