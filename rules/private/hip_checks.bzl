"""Refuses HIP code that would build, and that the runtime would then fail on."""

load("//rules/private/actions:linkwrapper.bzl", "linkwrapper_args", "rule_name", "run_linkwrapper")
load(":hip_runtimes.bzl", "cannot_load")
load(":languages.bzl", "reachable_targets")
load(":providers.bzl", "VendorLibraryInfo")

# The feature that says that no program with this library runs on a GPU that its only_archs leaves out.
NARROWED_MANAGED = "hip_narrowed_managed"

def check_runtime_loads(ctx, targets):
    """Fails if the HIP runtime is known not to load a target. A runtime of the user's own is not judged.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS and a `_runtime`.
      targets: the rule's targets.
    """
    runtime = ctx.attr._runtime
    if VendorLibraryInfo in runtime and runtime[VendorLibraryInfo].hip_version:
        for target in targets:
            problem = cannot_load(runtime[VendorLibraryInfo].hip_version, target.processor)
            if problem:
                fail("{}: {}".format(rule_name(ctx), problem))

def check_managed_variables(ctx, targets, files):
    """Declares the action that refuses `__managed__` variables in a library that `only_archs` narrows.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS and TARGET_ATTRS.
      targets: the library's AMD targets.
      files: a dict from a file with device code to its source, or to None if it is prebuilt.

    Returns:
      The files for the output group `_validation`.
    """
    absent = [target.name for target in reachable_targets(ctx, "amd", [], "") if target not in targets]
    if not absent or (NARROWED_MANAGED in ctx.features and NARROWED_MANAGED not in ctx.disabled_features):
        return []
    output = ctx.actions.declare_file("_offload/{}.managed".format(ctx.label.name))
    args = linkwrapper_args(ctx)
    args.add("-o", output)
    args.add_all(absent, before_each = "--absent")
    args.add_all([source for source in files.values() if source], before_each = "--source")
    args.add_all(files.keys())
    run_linkwrapper(ctx, "managed", args, inputs = files.keys(), outputs = [output], mnemonic = "OffloadManaged", progress_message = "Checking the variables of %{label}")
    return [output]
