"""Learns what a program is linked from, whichever rules link it."""

load("@bazel_skylib//lib:structs.bzl", "structs")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:archs.bzl", "matches", "specialize")
load("//rules/private:aspect.bzl", "static_deps")
load("//rules/private:languages.bzl", "ARCH_ATTRS")
load("//rules/private:providers.bzl", "OffloadInfo", "OffloadTargetsInfo", "VendorLibraryInfo")

ContentsInfo = provider(
    doc = "Everything below a target that may hold device code, in the target's own file or in a shared library that it loads.",
    fields = {
        "allow": "A depset of the patterns in tags.",
        "archs": "The names of the GPU architectures that it is meant to run on.",
        "direct": "The labels that a dependency on this target asks for by name.",
        "file": "The program or shared library that it is, or None.",
        "gives_linked_files": "Whether its outputs are its `linked_files`, and not made from them.",
        "libraries": "A depset of `DeviceLibraryInfo`.",
        "linked_files": "A depset of the `file` of each target.",
        "linker_inputs": "A depset of those of each `CcInfo`.",
        "reached": "A depset with a pair for each way to each target: its label, and the `archs` that all on that way are meant for.",
        "specific_archs": "Its attribute of that name, or an empty list.",
    },
)

_ALLOW_TAG = "offload_check_allow="

def _file(target, ctx):
    info = target[DefaultInfo]
    if ctx.rule.kind == "cc_shared_library":
        return info.files.to_list()[0]

    # Another language's rule may link C++ libraries too. If its executable is a script, the check passes over it.
    links = CcInfo not in target and info.files_to_run and info.files_to_run.runfiles_manifest and [dep for dep in static_deps(ctx.rule.attr) if CcInfo in dep]
    return info.files_to_run.executable if ctx.rule.kind in ["cc_binary", "cc_test"] or links and ctx.rule.kind not in ["offload_budget_test", "offload_check_test"] else None

def _targets(attrs, names):
    values = [getattr(attrs, name, None) for name in names]
    return [dep for value in values for dep in (value if type(value) == "list" else [value]) if type(dep) == "Target"]

def _allow(attrs, infos):
    own = [tag.removeprefix(_ALLOW_TAG) for tag in getattr(attrs, "tags", []) if tag.startswith(_ALLOW_TAG)]
    return depset(own, transitive = [info.allow for info in infos])

def _infos(targets):
    return [target[ContentsInfo] for target in targets if ContentsInfo in target]

def _contents_aspect_impl(target, ctx):
    kind, attrs = ctx.rule.kind, ctx.rule.attr
    if kind in ["exported_shared_library", "offload_variant", "python_extension", "python_wheel_file"]:
        copy = {"file": target[DefaultInfo].files.to_list()[0]} if kind == "python_wheel_file" else {}
        return [ContentsInfo(**(structs.to_dict(info) | copy | {"allow": _allow(attrs, [info])})) for info in _infos(_targets(attrs, ["actual"]))]

    static = _infos(static_deps(attrs))
    shared = [info for info in _infos(_targets(attrs, ["dynamic_deps", "shared_library", "srcs"])) if info.gives_linked_files]
    below = static + shared + _infos(_targets(attrs, ["_runtime"]))

    # A program, and each part that a macro makes of one, stands for its deps.
    file = _file(target, ctx)
    is_link = file or kind in ["device_link", "shared_library_roots"]
    is_part = is_link or OffloadInfo in target and getattr(attrs, "macro_name", "")

    configured = ctx.attr._configured_archs[OffloadTargetsInfo].targets
    patterns = getattr(attrs, "only_archs", []) if OffloadInfo in target else []
    specific = getattr(attrs, "specific_archs", []) if OffloadInfo in target else []
    if kind == "device_link" and attrs.macro_name:
        specific = static[0].specific_archs  # a program has those of its own library
    archs = [gpu.name for gpu in configured if not patterns or any([matches(specialize([gpu], specific)[0][0], pattern) for pattern in patterns])]
    reached = [info.reached for info in below]
    if len(archs) < len(configured):
        reached = [depset([(label, tuple([name for name in wanted if name in archs])) for label, wanted in depset(transitive = reached).to_list()])]
    if is_link and static:
        archs = [name for name in archs if any([name in info.archs for info in static])]

    return [ContentsInfo(
        allow = _allow(attrs, below),
        archs = archs,
        direct = [target.label] + ([label for info in static if not info.file for label in info.direct] if is_part else []),
        file = file,
        gives_linked_files = bool(file) or kind == "filegroup",
        libraries = depset(transitive = ([target[OffloadInfo].libraries] if OffloadInfo in target else []) + [info.libraries for info in below]),
        linked_files = depset([file] if file else [], transitive = [info.linked_files for info in below]),
        linker_inputs = depset(transitive = ([target[CcInfo].linking_context.linker_inputs] if CcInfo in target else []) + [info.linker_inputs for info in below]),
        # A vendor's library has modules for single GPUs, and chooses among them itself.
        reached = depset([(target.label, () if VendorLibraryInfo in target else tuple(archs))], transitive = reached),
        specific_archs = specific,
    )]

contents_aspect = aspect(
    implementation = _contents_aspect_impl,
    doc = "Gives `ContentsInfo`.",
    attr_aspects = ["actual", "deps", "dynamic_deps", "implementation_deps", "shared_library", "srcs", "_runtime"],
    attrs = {"_configured_archs": ARCH_ATTRS["_configured_archs"]},
)
