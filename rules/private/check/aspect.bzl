"""Checks every program of a build."""

load("//rules/private/actions:check.bzl", "check")
load("//rules/private/actions:linkwrapper.bzl", "LINKWRAPPER_ATTRS")
load(":contents.bzl", "ContentsInfo", "contents_aspect")
load(":manifest.bzl", "describe_link")

def _offload_check_impl(target, ctx):
    if ContentsInfo not in target or not target[ContentsInfo].file or "no_offload_check" in ctx.rule.attr.tags:
        return []
    contents = target[ContentsInfo]
    link = describe_link(contents, target[DefaultInfo].default_runfiles.files.to_list())
    report = check(ctx, "_offload/{}.check".format(target.label.name), target.label, contents.file, link, contents.allow, ["--may-be-empty"])
    return [OutputGroupInfo(_validation = depset([report]), offload_check = depset([report]))]

offload_check = aspect(
    implementation = _offload_check_impl,
    doc = "An aspect. `--aspects=@rules_offload//rules:defs.bzl%offload_check` makes the build fail for each program, test and shared library " +
          "that an `offload_check_test` would fail. The tag `no_offload_check` leaves one out. The output group `offload_check` holds the summaries.",
    attrs = {"_linkwrapper": LINKWRAPPER_ATTRS["_linkwrapper"]},
    requires = [contents_aspect],
)
