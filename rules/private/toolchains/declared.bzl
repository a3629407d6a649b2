"""Makes toolchains of the toolkits that the module extension declares, and lets libraries follow the resolved one."""

load("@rules_offload_toolkits//:toolkits.bzl", "TOOLKITS", "in_toolkit")
load(":cpus.bzl", "CPUS", "FOR_AARCH64", "linux_on")

def declared_names(kind):
    """Returns the names of the toolkits of one kind. The first is the default."""
    return [toolkit.name for toolkit in TOOLKITS[kind]]

def _is_resolved(kind, toolkit):
    return Label("//rules/private/toolchains:{}{}.is_resolved".format(kind, toolkit.suffix))

# buildifier: disable=unnamed-macro
def declared_toolchains(kind, chosen = None):
    """Declares the `toolchain`s here and not in the toolkits' repositories, so that registering them fetches nothing.

    Args:
      kind: `cuda`, `llvm` or `rocm`, and the name of the target that resolves it.
      chosen: the `chosen_version` that picks among several.
    """
    for toolkit in TOOLKITS[kind]:
        name, label = kind + toolkit.suffix, in_toolkit("@offload_{}{}//:toolkit".format(kind, toolkit.suffix))
        native.config_setting(name = _is_resolved(kind, toolkit).name, flag_values = {kind: str(label)}, tags = ["manual"])
        if chosen:
            native.config_setting(name = name + ".is_chosen", flag_values = {chosen: toolkit.name})

        # The compilers build for either processor. Nothing of ROCm runs in an action.
        for cpu in CPUS:
            native.toolchain(
                name = "{}_for_{}".format(name, cpu),
                exec_compatible_with = [Label("@platforms//os:linux")] if kind == "rocm" else linux_on(toolkit.cpu),
                target_compatible_with = linux_on(cpu),
                target_settings = [name + ".is_chosen"] if chosen else [],
                toolchain = label,
                toolchain_type = Label("//rules:{}_toolchain_type".format(kind)),
            )

def _for_target_cpu(toolkit, repository, target):
    own, cross = [in_toolkit("@{}{}{}//:{}".format(repository, toolkit.suffix, ending, target)) for ending in ["", FOR_AARCH64]]
    is_native = toolkit.cpu == "aarch64" and not toolkit.aarch64_is_given
    return own if is_native else select({Label("@platforms//cpu:aarch64"): cross, "//conditions:default": own})

def for_target_cpu(kind, repository, target):
    """Returns the `actual` of an alias for a library of a kind's default toolkit, built for the target platform's processor."""
    return _for_target_cpu(TOOLKITS[kind][0], repository, target)

def follow_toolkit(name, kind, repository, target, otherwise, has_code = True):
    """Declares an alias for a part of the resolved toolkit that its toolchain does not hold, so that it is fetched only when used.

    Args:
      name: the alias.
      kind: `cuda`, `llvm` or `rocm`.
      repository: the part's repository for the default toolkit of that kind.
      target: its name there.
      otherwise: what stands for it under a toolchain of the user's own.
      has_code: whether it has host code, and so follows the target platform too.
    """
    declared = {}
    for toolkit in TOOLKITS[kind]:
        part = in_toolkit("@{}{}//:{}".format(repository, toolkit.suffix, target))
        if has_code:
            part = "{}{}.for_cpu".format(name, toolkit.suffix)
            native.alias(name = part, actual = _for_target_cpu(toolkit, repository, target), tags = ["manual"])
        declared[_is_resolved(kind, toolkit)] = part
    native.alias(name = name, actual = select(declared | {"//conditions:default": otherwise}), tags = ["manual"])
