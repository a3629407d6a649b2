"""A prebuilt shared library of the user's own, with the files that it loads."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:cc.bzl", "COMPILE_ATTRS", "HEADER_ATTRS", "configure_cc", "expand", "header_context", "runfiles")
load("//rules/private:providers.bzl", "VendorLibraryInfo")
load("//rules/private/actions:linkwrapper.bzl", "LINKWRAPPER_ATTRS", "linkwrapper_args", "rule_name", "run_linkwrapper")
load("//rules/private/prebuilt:prebuilt.bzl", "PREBUILT_ATTRS", "link_prebuilt")

def _check_loadable(ctx):
    verdict = ctx.actions.declare_file("_offload/{}/loadable".format(ctx.label.name))
    args = linkwrapper_args(ctx)
    args.add("-o", verdict)
    args.add("--generated", ctx.bin_dir.path)
    args.add_all(ctx.files.companions, before_each = "--companion")
    args.add_all(ctx.files.shared_libraries)
    inputs = ctx.files.shared_libraries + ctx.files.companions
    run_linkwrapper(ctx, "loadable", args, inputs = inputs, outputs = [verdict], mnemonic = "OffloadLoadable", progress_message = "Checking that %{label} can be loaded")
    return verdict

def _library_import_impl(ctx):
    if not ctx.files.shared_libraries and not ctx.files.stub:
        fail("{} has no file in shared_libraries, and no stub.".format(rule_name(ctx)))
    for file in ctx.files.shared_libraries + ctx.files.companions:
        if "so" not in file.basename.split(".")[1:]:
            fail("{}: {} is not named like a shared library. Put it in data, or give an archive to cc_import or device_import.".format(rule_name(ctx), file.short_path))
    cc = configure_cc(ctx)
    prebuilt = link_prebuilt(ctx, cc, expand(ctx, "linkopts"))
    return [
        CcInfo(compilation_context = header_context(ctx, cc), linking_context = prebuilt.linking_context),
        DefaultInfo(runfiles = prebuilt.runfiles.merge(runfiles(ctx, ctx.attr.deps))),
        OutputGroupInfo(_validation = [_check_loadable(ctx)]),
        VendorLibraryInfo(hip_version = ()),
        prebuilt.provider,
    ]

library_import = rule(
    implementation = _library_import_impl,
    doc = "Prebuilt shared libraries, with the files that they load.",
    attrs = LINKWRAPPER_ATTRS | HEADER_ATTRS | PREBUILT_ATTRS | {
        "defines": COMPILE_ATTRS["defines"],
        "deps": attr.label_list(doc = "The libraries that it needs.", providers = [CcInfo]),
    },
    fragments = ["cpp"],
    provides = [CcInfo],
    toolchains = use_cc_toolchain(),
)
