"""The test that needs no GPU."""

load("@bazel_skylib//lib:shell.bzl", "shell")
load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:cc.bzl", "configure_cc")
load("//rules/private:names.bzl", "user_label")
load("//rules/private/actions:linkwrapper.bzl", "LINKWRAPPER_ATTRS")
load("//rules/private/check:probe.bzl", "ProbeInfo", "link_probe", "probe_aspect")

def _narrowed_archives(libraries):
    """Lists the archives of the RDC libraries that lack some of their device link's targets."""
    rdc = [library for library in libraries if library.rdc]
    linked = {(library.linker.vendor, target): None for library in rdc for target in library.targets}
    return {
        archive: None
        for library in rdc
        if [target for vendor, target in linked if vendor == library.linker.vendor and target not in library.targets]
        for archive in library.archives
        if archive
    }.keys()

def _offload_check_test_impl(ctx):
    cc = configure_cc(ctx)
    linkwrapper = ctx.executable._linkwrapper
    lines, files = ["#!/bin/sh", "status=0"], [linkwrapper]
    for index, dep in enumerate(ctx.attr.deps):
        probe = link_probe(ctx, cc, "{}.probe{}".format(ctx.label.name, index), dep[ProbeInfo], ctx.attr._recorder[CcInfo])
        if not probe.libraries:
            fail("deps of {}: {} has no device code to check.".format(user_label(ctx.label), user_label(dep.label)))
        narrowed = _narrowed_archives(probe.libraries)
        stubs = {stub: None for library in probe.libraries for stub in library.linker.driver_stub}.keys()
        words = ["./" + linkwrapper.short_path, "check", "--label", user_label(dep.label)]
        words += ["--arch=" + name for name in {target.name: None for library in probe.libraries for target in library.targets}]
        words += ["--allow=" + pattern for pattern in ctx.attr.allow] + ["--narrowed=" + archive.short_path for archive in narrowed]
        environment = ["LD_LIBRARY_PATH=" + shell.quote(stub.short_path.rpartition("/")[0]) for stub in stubs]
        lines.append(" ".join(environment + [shell.quote(word) for word in words + ["./" + probe.program.short_path]]) + " || status=1")
        files += [probe.program] + probe.shared_libraries + narrowed + stubs

    launcher = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.write(launcher, "\n".join(lines + ["exit $status\n"]), is_executable = True)
    needed = [dep[DefaultInfo].default_runfiles for target in ctx.attr.deps for dep in target[ProbeInfo].deps]
    return [DefaultInfo(executable = launcher, runfiles = ctx.runfiles(files).merge_all(needed))]

offload_check_test = rule(
    implementation = _offload_check_test_impl,
    doc = "Proves, with no GPU, that each kernel and variable that the host registers is in each image, and that the host " +
          "registers each kernel in an image. It runs the code's static constructors, and never its `main`.",
    attrs = LINKWRAPPER_ATTRS | {
        "allow": attr.string_list(doc = "Regular expressions for the demangled names of kernels that some targets lack on purpose."),
        "deps": attr.label_list(doc = "Libraries, programs or shared libraries, each checked on its own.", aspects = [probe_aspect], mandatory = True, allow_empty = False),
        "_recorder": attr.label(default = "//rules/private/check:recorder", providers = [CcInfo]),
    },
    fragments = ["cpp"],
    test = True,
    toolchains = use_cc_toolchain(),
)
