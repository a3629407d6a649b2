"""Reports on the kernels of every program of a build."""

load("//rules/private/actions:linkwrapper.bzl", "LINKWRAPPER_ATTRS")
load("//rules/private/actions:report.bzl", "report")
load(":contents.bzl", "ContentsInfo", "contents_aspect")
load(":manifest.bzl", "describe_link")

def _offload_report_impl(target, ctx):
    if ContentsInfo not in target or not target[ContentsInfo].file:
        return []
    contents = target[ContentsInfo]
    link = describe_link(contents, target[DefaultInfo].default_runfiles.files.to_list())
    return [OutputGroupInfo(offload_report = depset(report(ctx, target.label, contents.file, link)))]

offload_report = aspect(
    implementation = _offload_report_impl,
    doc = "An aspect. `--aspects=@rules_offload//rules:defs.bzl%offload_report --output_groups=+offload_report` writes `NAME.kernels.txt`, `.json` and `.html` " +
          "for each program, test and shared library: what each kernel takes of each GPU. See [kernel_report.md](kernel_report.md).",
    attrs = {"_linkwrapper": LINKWRAPPER_ATTRS["_linkwrapper"]},
    requires = [contents_aspect],
)
