"""What the tests that need no GPU share. They judge in a build action, which can read every object of a link, and the test gives the verdict."""

load("@bazel_skylib//lib:shell.bzl", "shell")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:cc.bzl", "configure_cc")
load("//rules/private:names.bzl", "user_label")
load(":contents.bzl", "ContentsInfo")
load(":manifest.bzl", "describe_link")
load(":probe.bzl", "link_probe")

_LAUNCHER = """\
#!/bin/sh
status=0
for report in {}; do
  cat "./$report"
  grep -q '^{}' "./$report" || status=1
done
exit $status
"""

# The launcher runs anywhere. Bazel 9 would ask for an execution platform like the target platform.
VERDICT_EXEC_GROUPS = {"test": exec_group()}

def finished_file(ctx, index, dep):
    """Finds the file to judge for one of a test's `deps`. A library is linked into a program of its own.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS and a C++ toolchain.
      index: the dependency's place in `deps`.
      dep: the dependency, under `offload_aspect` and `contents_aspect`.

    Returns:
      The file, and its result of `describe_link`.
    """
    contents = dep[ContentsInfo] if ContentsInfo in dep else None
    if not contents or not contents.file and CcInfo not in dep:
        fail("deps of {}: {} is not a C++ library, program or shared library.".format(user_label(ctx.label), user_label(dep.label)))
    link = describe_link(contents, dep[DefaultInfo].default_runfiles.files.to_list())
    return contents.file or link_probe(ctx, configure_cc(ctx), "{}.probe{}".format(ctx.label.name, index), dep, contents.direct), link

def verdict_test(ctx, reports, success):
    """Returns the `DefaultInfo` of a test that prints reports, and passes if a line of each starts with the words `success`."""
    launcher = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.write(launcher, _LAUNCHER.format(" ".join([shell.quote(report.short_path) for report in reports]), success), is_executable = True)
    return DefaultInfo(executable = launcher, runfiles = ctx.runfiles(reports))
