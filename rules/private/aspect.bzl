"""Carries device code through plain C++ rules."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":providers.bzl", "OffloadInfo", "merge_offload_infos")

_STATIC_EDGES = ["deps", "implementation_deps"]

def static_deps(attr):
    """Lists the dependencies that a rule links statically, given its attributes."""
    return [dep for name in _STATIC_EDGES if type(getattr(attr, name, None)) == "list" for dep in getattr(attr, name) if type(dep) == "Target"]

def _offload_aspect_impl(target, ctx):
    # A cc_binary among the deps is a shared library, with a device link of its own.
    if OffloadInfo in target or ctx.rule.kind == "cc_binary":
        return []
    carriers = [dep for dep in static_deps(ctx.rule.attr) if OffloadInfo in dep]
    return [merge_offload_infos(carriers)] if carriers else []

offload_aspect = aspect(
    implementation = _offload_aspect_impl,
    doc = "Gives `OffloadInfo` to each C++ library that has device code below it.",
    attr_aspects = _STATIC_EDGES,
)

def deps_attr(doc):
    """Returns an attribute of C++ dependencies whose device code is collected."""
    return attr.label_list(doc = doc, providers = [CcInfo], aspects = [offload_aspect])
