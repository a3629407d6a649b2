"""OpenMP's runtimes as a repository, so that only a build with OpenMP fetches them."""

load(":layout.bzl", "find", "library_folders")
load(":library_targets.bzl", "BUILD_HEADER", "LINKABLE", "as_siblings", "glob_call", "shared_libraries", "target")
load(":origin.bzl", "TOOLKIT_ATTRS", "children", "describe", "lacks", "obtain", "recorded_roots", "toolkit_cpu")

_HEADERS = ["omp.h", "omp-tools.h", "ompt.h", "ompx.h"]
_LINKED = ["omptarget", "omp"]

# libomptarget loads libLLVM, and that loads the rest in the builds that bring their own.
_COMPANIONS = ["LLVM", "stdc++", "gcc_s", "xml2", "iconv", "icuuc", "icudata", "z", "zstd", "bsd", "edit", "ffi", "md", "tinfo", "z3"]

_DEVICE_RUNTIMES = {"amdgcn-amd-amdhsa": "libompdevice.a", "nvptx64-nvidia-cuda": "libomptarget-nvptx.bc"}

def _link_libraries(rctx, folders, names):
    for folder in folders:
        for entry in children(rctx, folder):
            name, so, _ = entry.basename[len("lib"):].partition(".so")
            if so and name in names and entry.exists and not rctx.path("lib/" + entry.basename).exists:
                rctx.symlink(entry, "lib/" + entry.basename)

def _runtime_targets(rctx):
    files = shared_libraries(rctx)
    missing = ["lib/lib{}.so".format(name) for name in _LINKED if name not in files] + ([] if rctx.path("include/omp.h").exists else ["omp.h"])
    if missing and rctx.attr.cross:
        return target("runtime_files", "files") + target("vendor_library", "runtime", missing = repr(lacks(rctx, missing[0])))
    if missing:
        cure = "Name an LLVM that has the OpenMP runtimes with path or archives" if rctx.attr.lock else "Install its OpenMP offload runtime"
        fail("{} has no {}. {}, or remove offload.llvm to use the pinned toolkit.".format(describe(rctx), missing[0], cure))
    libraries, adapted = [files[name] for name in _LINKED + _COMPANIONS if name in files], ""
    if rctx.attr.lock and rctx.attr.cross:
        adapted, libraries = as_siblings(libraries)
    elif rctx.attr.lock:
        copies = ["adapted/" + library for library in libraries]
        libraries, adapted = copies, target("adapted_runtime", "adapted_runtime", srcs = repr(libraries), outs = repr(copies))
    linked = repr(libraries[:len(_LINKED)])
    return adapted + target("runtime_files", "files", device = glob_call(["device/*"]), host = linked, origin = repr(describe(rctx))) + target(
        "vendor_library",
        "runtime",
        tags = LINKABLE,
        hdrs = glob_call(["include/*.h"]),
        shared_libraries = linked,
        companions = repr(libraries[len(_LINKED):]),
    )

def _openmp_repository_impl(rctx):
    llvm = json.decode(rctx.read(rctx.attr.llvm))
    llvm_roots = recorded_roots(rctx, rctx.attr.llvm, llvm["roots"])
    roots = llvm_roots
    if rctx.attr.lock or rctx.attr.own_tag:
        roots = obtain(rctx)
        roots += [root.get_child("lib/llvm-" + llvm["major"]) for root in roots]

    # LLVM's own builds keep the runtimes in a folder named after the host.
    folders = library_folders(rctx, roots, [folder.format(toolkit_cpu(rctx)) for folder in ["lib/{}-unknown-linux-gnu", "lib", "lib/{}-linux-gnu"]])
    _link_libraries(rctx, folders, _LINKED)
    _link_libraries(rctx, folders if rctx.attr.cross else [root.get_child("lib") for root in llvm_roots], _COMPANIONS)
    wanted = {"include/" + name: ["lib/clang/{}/include/{}".format(llvm["major"], name), "include/" + name] for name in _HEADERS}
    wanted |= {"device/" + name: ["lib/{}/{}".format(triple, name), "lib/" + name] for triple, name in _DEVICE_RUNTIMES.items()}
    for link, candidates in wanted.items():
        found = find(roots, candidates)
        if found:
            rctx.symlink(found, link)

    rctx.file("BUILD.bazel", "".join([
        "load(\"{}\", \"adapted_runtime\", \"runtime_files\")\n".format(Label(":openmp_runtimes.bzl")),
        BUILD_HEADER,
        _runtime_targets(rctx),
    ]))

openmp_repository = repository_rule(
    implementation = _openmp_repository_impl,
    doc = "Holds omp.h, the host's two runtimes and the GPUs' one: from a lock file, or else from the LLVM toolkit.",
    attrs = TOOLKIT_ATTRS | {"llvm": attr.label(doc = "The file in which the LLVM repository gives its folders and its version.", mandatory = True)},
)
