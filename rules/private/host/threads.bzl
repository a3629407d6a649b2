"""Gives LLVM's OpenMP runtime to CUDA and HIP code that clang compiles with `-fopenmp`, and fetches it for no other."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("@rules_cc//cc:find_cc_toolchain.bzl", "find_cc_toolchain", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:per_file_copt.bzl", "PerFileCoptInfo")
load("//rules/private/toolkits:cc_toolchain.bzl", "PINNED_CC_ID")

_OPTION = "-fopenmp"

def _threads_label(language, names_openmp):
    return Label("//rules/private/host:{}_threads{}".format(language, "" if names_openmp else "_by_flag")) if language in ["cuda", "hip"] else None

THREADS_ATTRS = {
    "names_openmp": attr.bool(doc = "Set by macros: whether the options may hold `-fopenmp`."),
    "_threads": attr.label(default = _threads_label),
}

def with_threads(attrs):
    """Adds `names_openmp` to a rule's attributes. A dependency is chosen before a `select()` is, so any branch counts."""
    text = repr([attrs.get(name) for name in ["clang_copts", "copts", "cxxopts", "host_copts"]])
    return attrs | {"names_openmp": _OPTION in text.replace("\"", " ").split(" ")}

def threads(ctx, options):
    """Lists the runtime that some options call for: one target, or none.

    Args:
      ctx: the context of a rule with THREADS_ATTRS.
      options: all that the host passes get.

    Returns:
      A list.
    """
    return [ctx.attr._threads] if ctx.attr._threads and CcInfo in ctx.attr._threads and _OPTION in options else []

def _flags_name_openmp_impl(ctx):
    options = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts + [option for flag in ctx.attr.flags for option in flag[BuildSettingInfo].value]
    options += [option for entry in ctx.attr._per_file_copt[PerFileCoptInfo].entries for option in entry.options]
    return [config_common.FeatureFlagInfo(value = "yes" if _OPTION in options else "no")]

flags_name_openmp = rule(
    implementation = _flags_name_openmp_impl,
    doc = "A value for `flag_values`: `yes` when Bazel's command line gives `-fopenmp` to a compile, else `no`.",
    attrs = {
        "flags": attr.label_list(doc = "The rules' own flags that hold options.", providers = [BuildSettingInfo]),
        "_per_file_copt": attr.label(default = "//rules/private/host:per_file_copt"),
    },
    fragments = ["cpp"],
)

cc_is_pinned = rule(
    implementation = lambda ctx: [config_common.FeatureFlagInfo(value = "yes" if find_cc_toolchain(ctx).toolchain_id == PINNED_CC_ID else "no")],
    doc = "A value for `flag_values`: `yes` under the pinned C++ toolchain, which has no OpenMP runtime of its own.",
    toolchains = use_cc_toolchain(),
)

def _thread_runtime_impl(ctx):
    runtime = ctx.attr.runtime[CcInfo]
    libraries = [library for linker_input in runtime.linking_context.linker_inputs.to_list() for library in linker_input.libraries]
    libomp = [library for library in libraries if library.dynamic_library and library.dynamic_library.basename.startswith("libomp.so")][0]

    # -fopenmp in linkopts asks for one of these names. libomp has GCC's entry points too, and two runtimes would each start threads.
    names = [ctx.actions.declare_file("{}/{}".format(ctx.label.name, name)) for name in ["libgomp.so", "libomp.so"]]
    for name in names:
        ctx.actions.symlink(output = name, target_file = libomp.dynamic_library)
    linker_input = cc_common.create_linker_input(owner = ctx.label, libraries = depset([libomp]), user_link_flags = ["-L" + names[0].dirname], additional_inputs = depset(names))
    return [CcInfo(compilation_context = runtime.compilation_context, linking_context = cc_common.create_linking_context(linker_inputs = depset([linker_input])))]

thread_runtime = rule(
    implementation = _thread_runtime_impl,
    doc = "`omp.h` and libomp, as the program's only OpenMP runtime.",
    attrs = {"runtime": attr.label(doc = "The runtimes of OpenMP offload, of which libomp is one.", providers = [CcInfo])},
    provides = [CcInfo],
)
