"""The rules of the OpenMP repository's BUILD file."""

load("//rules/private/actions:linkwrapper.bzl", "LINKWRAPPER_ATTRS", "linkwrapper_args", "run_linkwrapper")
load("//rules/private/toolchains:llvm_toolkit.bzl", "openmp_runtimes")

def _adapted_runtime_impl(ctx):
    args = linkwrapper_args(ctx)
    args.add_all(["--library", ctx.files.srcs[0], "-o", ctx.outputs.outs[0]])
    run_linkwrapper(ctx, "ompadapt", args, inputs = ctx.files.srcs[:1], outputs = ctx.outputs.outs[:1], mnemonic = "OffloadAdapt", progress_message = "Adapting %{output}")

    # The copy looks for the others beside itself, and Bazel keeps generated libraries apart from the rest.
    for library, link in zip(ctx.files.srcs[1:], ctx.outputs.outs[1:]):
        ctx.actions.symlink(output = link, target_file = library)

adapted_runtime = rule(
    implementation = _adapted_runtime_impl,
    doc = "Copies the pinned libomptarget, which is built for glibc 2.38, in a form that loads with 2.34.",
    attrs = LINKWRAPPER_ATTRS | {
        "outs": attr.output_list(doc = "The copy, and a link to each of the other libraries.", mandatory = True),
        "srcs": attr.label_list(doc = "Debian's libomptarget, and then the libraries that it loads.", allow_files = True, mandatory = True),
    },
)

runtime_files = rule(
    implementation = lambda ctx: [platform_common.ToolchainInfo(openmp = openmp_runtimes(ctx.files.device, ctx.files.host, ctx.attr.origin))],
    doc = "The runtimes' files, as an `llvm_toolkit` gives its own.",
    attrs = {
        "device": attr.label_list(doc = "Those of the GPUs' runtimes that the toolkit has.", allow_files = True),
        "host": attr.label_list(doc = "The host's shared libraries.", allow_files = True),
        "origin": attr.string(doc = "The toolkit as the user chose it, for errors."),
    },
)
