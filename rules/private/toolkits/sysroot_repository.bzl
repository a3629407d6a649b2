"""The C and C++ libraries of the pinned C++ toolchain, as a repository."""

load(":layout.bzl", "find", "library_folders", "link_folders", "require")
load(":library_targets.bzl", "glob_call", "target")
load(":origin.bzl", "TOOLKIT_ATTRS", "children", "obtain", "toolkit_cpu")

def _sysroot_repository_impl(rctx):
    roots, triple = obtain(rctx), (toolkit_cpu(rctx) if rctx.attr.cross else "x86_64") + "-conda-linux-gnu"
    glibc = require(rctx, roots, [triple + "/sysroot"])
    versions = children(rctx, require(rctx, roots, ["lib/gcc/" + triple]))
    cxx_headers = require(rctx, versions, ["include/c++"])

    link_folders(rctx, [glibc], ["usr/include"], "usr/include")
    rctx.symlink(cxx_headers, "usr/include/c++/common")
    rctx.symlink(cxx_headers.get_child(triple), "usr/include/c++/target")
    for folder in ["lib", "lib64"]:  # glibc's linker script finds the loader in the first on aarch64
        rctx.symlink(glibc.get_child("lib64"), folder)
    rctx.symlink(glibc.get_child("usr/lib64"), "usr/lib64")

    # Without the shared libstdc++, a program cannot come to need a newer one than its machine has.
    for file in children(rctx, cxx_headers.dirname.dirname):
        if file.basename.endswith((".a", ".o")):
            rctx.symlink(file, "gcc/" + file.basename)

    # An exception that passes between files with different unwinders aborts, so all use the machine's.
    # Its newer functions would tie a program to newer machines, so those come from the archive.
    unwinder = find(library_folders(rctx, roots, ["lib", triple + "/lib"]), ["libgcc_s.so.1"])
    if unwinder:
        rctx.symlink(unwinder, "gcc/libgcc_s.so.1")
    rctx.file("gcc/libgcc_s.so", "GROUP(-lgcc {})\n".format("AS_NEEDED(libgcc_s.so.1)" if unwinder else "-lgcc_eh"), executable = False)

    rctx.file("BUILD.bazel", "".join([
        "package(default_visibility = [\"//visibility:public\"])\n",
        target("filegroup", "headers", srcs = glob_call(["usr/include/**"], ["usr/include/c++/common/{}/**".format(triple)])),
        target("filegroup", "libraries", srcs = glob_call(["gcc/*", "lib/ld-*.so.*", "lib64/*.so.*", "usr/lib64/*.a", "usr/lib64/*.o", "usr/lib64/*.so"])),
    ]))

sysroot_repository = repository_rule(
    implementation = _sysroot_repository_impl,
    doc = "Holds glibc, the kernel's headers, libstdc++ and libgcc, from conda-forge's packages.",
    attrs = TOOLKIT_ATTRS,
)
