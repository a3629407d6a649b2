"""The rules that fit one of Debian's ROCm libraries to a build."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:languages.bzl", "ARCH_ATTRS", "reachable_archs")
load("//rules/private/actions:linkwrapper.bzl", "LINKWRAPPER_ATTRS", "linkwrapper_args", "run_linkwrapper")

def _for_older_glibc_impl(ctx):
    copies = []
    for library in ctx.files.srcs:
        # With the original's path, the copy has the same place among the data files.
        copies.append(ctx.actions.declare_file(library.owner.name))
        args = linkwrapper_args(ctx)
        args.add_all(["--library", library, "-o", copies[-1]])
        run_linkwrapper(
            ctx,
            "adapt",
            args,
            inputs = [library],
            outputs = copies[-1:],
            # It copies up to 2 GB, which is faster than fetching them from a cache.
            execution_requirements = {"no-cache": ""},
            mnemonic = "OffloadAdapt",
            progress_message = "Adapting %{output}",
        )
    return [DefaultInfo(files = depset(copies))]

for_older_glibc = rule(
    implementation = _for_older_glibc_impl,
    doc = "Copies shared libraries that are built for a recent glibc, in a form that loads with 2.34.",
    attrs = LINKWRAPPER_ATTRS | {"srcs": attr.label_list(doc = "The libraries.", allow_files = True, mandatory = True)},
)

def _kernels_for_impl(ctx):
    lacking = [arch.name for arch in reachable_archs(ctx, "amd", [], "") if arch.processor not in ctx.attr.archs]
    if lacking:
        fail(("the pinned {} has no kernels for {}, so a program would fail on that GPU. It has them for {}. " +
              "Use AMD's own build, with offload.rocm(path = ...) or (archives = ...), or build this program for fewer GPUs, with offload_variant.").format(
            ctx.attr.library,
            ", ".join(lacking),
            ", ".join(ctx.attr.archs),
        ))
    return [CcInfo()]

kernels_for = rule(
    implementation = _kernels_for_impl,
    doc = "An empty library, which fails when the build is for an AMD GPU that a prebuilt one has no kernels for.",
    attrs = ARCH_ATTRS | {
        "archs": attr.string_list(doc = "The GPUs that it has kernels for.", mandatory = True),
        "library": attr.string(doc = "The library's label, for the error.", mandatory = True),
    },
    provides = [CcInfo],
)
