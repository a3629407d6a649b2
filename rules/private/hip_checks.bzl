"""Refuses HIP code that would build, and that the runtime would then fail on."""

load("//rules/private/actions:linkwrapper.bzl", "rule_name", "run_linkwrapper")
load(":hip_runtimes.bzl", "cannot_load")
load(":languages.bzl", "reachable_archs")
load(":providers.bzl", "VendorLibraryInfo")

def check_runtime_loads(ctx, archs):
    """Fails if the HIP runtime is known not to load an architecture. A runtime of the user's own is not judged.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS and a `_runtime`.
      archs: the rule's architectures.
    """
    runtime = ctx.attr._runtime
    if VendorLibraryInfo in runtime and runtime[VendorLibraryInfo].hip_version:
        for arch in archs:
            problem = cannot_load(runtime[VendorLibraryInfo].hip_version, arch.processor)
            if problem:
                fail("{}: {}".format(rule_name(ctx), problem))

def _refuse_managed_variables(ctx, index, library, absent):
    output = ctx.actions.declare_file("_offload/{}.managed{}".format(ctx.label.name, index))
    args = ctx.actions.args()
    args.use_param_file("@%s")
    args.add_all(["--label", library.name, "-o", output])
    args.add_all(absent, before_each = "--absent")
    files = library.archives[:1] if library.rdc else [file for source in library.sources for file in source.objects]
    args.add_all([] if library.rdc else [source.file.short_path for source in library.sources for _ in source.objects], before_each = "--source")
    args.add_all(files)
    run_linkwrapper(ctx, "managed", args, inputs = list(files), outputs = [output], mnemonic = "OffloadManaged", progress_message = "Checking the variables of %{label}")
    return output

def check_managed_variables(ctx, libraries):
    """Declares the actions that refuse `__managed__` variables in the HIP libraries that lack one of a program's GPUs.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS, ARCH_ATTRS and `only_archs`.
      libraries: the program's `DeviceLibraryInfo`.

    Returns:
      The files for the output group `_validation`.
    """
    wanted = reachable_archs(ctx, "amd", ctx.attr.only_archs, "only_archs of " + rule_name(ctx))
    return [
        _refuse_managed_variables(ctx, index, library, absent)
        for index, library in enumerate(libraries)
        if library.linker.runtime == "amd"
        for absent in [[arch.name for arch in wanted if arch not in library.archs]]
        if absent
    ]
