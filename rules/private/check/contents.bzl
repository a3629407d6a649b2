"""Learns what a program is linked from, whichever rules link it."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:aspect.bzl", "static_deps")
load("//rules/private:languages.bzl", "TARGET_ATTRS")
load("//rules/private:providers.bzl", "OffloadInfo", "OffloadTargetsInfo", "VendorLibraryInfo")
load("//rules/private:targets.bzl", "matches")

ContentsInfo = provider(
    doc = "Everything below a target that may hold device code, in the target's own file or in a shared library that it loads.",
    fields = {
        "allow": "A depset of the patterns in tags.",
        "archs": "The names of the offload targets that it is meant to run on.",
        "direct": "The labels that a dependency on this target asks for by name.",
        "file": "The program or shared library that it is, or None.",
        "libraries": "A depset of `DeviceLibraryInfo`.",
        "linked_files": "A depset of the `file` of each target.",
        "linker_inputs": "A depset of those of each `CcInfo`.",
        "reached": "A depset with a pair for each way to each target: its label, and the `archs` that all on that way are meant for.",
    },
)

ALLOW_TAG = "offload_check_allow="

_PROGRAMS = ["cc_binary", "cc_test", "cc_shared_library"]

def _file(target, kind):
    if kind == "cc_shared_library":
        return target[DefaultInfo].files.to_list()[0]
    return target[DefaultInfo].files_to_run.executable if kind in _PROGRAMS else None

def _infos(targets):
    return [target[ContentsInfo] for target in targets if ContentsInfo in target]

def _contents_aspect_impl(target, ctx):
    kind, attrs = ctx.rule.kind, ctx.rule.attr
    if kind == "offload_variant":
        return _infos(attrs.actual)
    if kind == "exported_shared_library":
        return _infos([attrs.actual])

    static = _infos(static_deps(attrs))
    shared = [dep for name in ["dynamic_deps", "srcs"] if type(getattr(attrs, name, None)) == "list" for dep in getattr(attrs, name) if type(dep) == "Target"]
    runtime = [attrs._runtime] if type(getattr(attrs, "_runtime", None)) == "Target" else []
    below = static + [info for info in _infos(shared) if info.file] + _infos(runtime)

    # A program, and each part that a macro makes of one, stands for its deps.
    file = _file(target, kind)
    is_link = file or kind in ["device_link", "shared_library_roots"]
    is_part = is_link or OffloadInfo in target and getattr(attrs, "macro_name", "")

    configured = ctx.attr._configured_targets[OffloadTargetsInfo].targets
    patterns = getattr(attrs, "only_archs", []) if OffloadInfo in target else []
    archs = [gpu.name for gpu in configured if not patterns or any([matches(gpu, pattern) for pattern in patterns])]
    reached = [info.reached for info in below]
    if len(archs) < len(configured):
        reached = [depset([(label, tuple([name for name in wanted if name in archs])) for label, wanted in depset(transitive = reached).to_list()])]
    if is_link and static:
        archs = [name for name in archs if any([name in info.archs for info in static])]

    return [ContentsInfo(
        allow = depset([tag.removeprefix(ALLOW_TAG) for tag in getattr(attrs, "tags", []) if tag.startswith(ALLOW_TAG)], transitive = [info.allow for info in below]),
        archs = archs,
        direct = [target.label] + ([label for info in static if not info.file for label in info.direct] if is_part else []),
        file = file,
        libraries = depset(transitive = ([target[OffloadInfo].libraries] if OffloadInfo in target else []) + [info.libraries for info in below]),
        linked_files = depset([file] if file else [], transitive = [info.linked_files for info in below]),
        linker_inputs = depset(transitive = ([target[CcInfo].linking_context.linker_inputs] if CcInfo in target else []) + [info.linker_inputs for info in below]),
        # A vendor's library has modules for single GPUs, and chooses among them itself.
        reached = depset([(target.label, () if VendorLibraryInfo in target else tuple(archs))], transitive = reached),
    )]

contents_aspect = aspect(
    implementation = _contents_aspect_impl,
    doc = "Gives `ContentsInfo`.",
    attr_aspects = ["actual", "deps", "dynamic_deps", "implementation_deps", "srcs", "_runtime"],
    attrs = {"_configured_targets": TARGET_ATTRS["_configured_targets"]},
)
