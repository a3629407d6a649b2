"""Describes NVIDIA's toolkit to Bazel's toolchain resolution."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:names.bzl", "user_label")
load(":toolkit.bzl", "LIBRARIES_ATTR", "VERSION_ATTR", "checked_libraries", "files_below", "lay_out", "toolkit_info")

# The files that the rules use, at their places in an installation.
CUDA_FILES = [
    "bin/crt/link.stub",
    "bin/cudafe++",
    "bin/fatbinary",
    "bin/nvcc",
    "bin/nvcc.profile",
    "bin/nvlink",
    "bin/ptxas",
    "include/cuda.h",
    "lib/libcudadevrt.a",
    "nvvm/bin/cicc",
    "nvvm/libdevice/libdevice.10.bc",
]

def _pick(ctx, place):
    """Finds a file by its name. Of several, the first that also has the right folder wins."""
    name = place.rpartition("/")[2]
    named = [file for file in ctx.files.files if file.basename == name]
    if not named:
        fail("files of {} has no {}, which an installation keeps as {}. Add the target that holds it.".format(user_label(ctx.label), name, place))
    return ([file for file in named if file.path.endswith("/" + place)] + named)[0]

def _cuda_toolkit_impl(ctx):
    libraries = checked_libraries(ctx, "cuda")
    if "cuda_runtime" not in libraries:
        fail("libraries of {} has no cuda_runtime. Give a C++ library with CUDA's headers and libcudart.".format(user_label(ctx.label)))
    headers = libraries.get("cuda_headers", libraries["cuda_runtime"])[CcInfo].compilation_context
    libnvvm = {"nvvm/lib64/" + file.basename: file for file in ctx.files.files if file.basename.startswith("libnvvm.so")}
    layout = lay_out(ctx, {place: _pick(ctx, place) for place in CUDA_FILES} | libnvvm)
    files, libdevice = layout.files, files_below(layout, "nvvm/libdevice/")
    stub = files["bin/crt/link.stub"]
    stub_context = cc_common.create_compilation_context(headers = depset([stub]), system_includes = depset([stub.dirname]))
    return toolkit_info(
        ctx,
        parts = 2,
        device_runtime = files["lib/libcudadevrt.a"],
        fatbinary = files["bin/fatbinary"],
        headers = headers,
        libdevice = libdevice,
        libnvvm = files_below(layout, "nvvm/lib64/"),
        libraries = libraries,
        link_stub = cc_common.merge_compilation_contexts(compilation_contexts = [stub_context, headers]),
        nvcc = files["bin/nvcc"],
        nvcc_files = depset([files[place] for place in ["bin/nvcc", "bin/nvcc.profile", "bin/cudafe++", "nvvm/bin/cicc"]], transitive = [libdevice]),
        nvlink = files["bin/nvlink"],
        ptxas = files["bin/ptxas"],
        root = layout.root,
        version_header = files["include/cuda.h"],
    )

cuda_toolkit = rule(
    implementation = _cuda_toolkit_impl,
    doc = "NVIDIA's compiler, link tools and libraries, for a `toolchain` of type `@rules_offload//rules:cuda_toolchain_type`. `libraries` needs `cuda_runtime`.",
    attrs = {
        "files": attr.label_list(
            doc = "Targets that hold, in any folders and among any others, these files: {}. `device_lto` also needs `libnvvm.so*`.".format(
                ", ".join(["`%s`" % place.rpartition("/")[2] for place in CUDA_FILES]),
            ),
            allow_files = True,
            cfg = "exec",
            mandatory = True,
        ),
        "libraries": LIBRARIES_ATTR,
        "version": VERSION_ATTR,
    },
)
