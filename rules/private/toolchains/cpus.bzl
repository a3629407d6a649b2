"""The processors that programs and tools run on."""

CPUS = ["aarch64", "x86_64"]

# Ends the name of a repository that has a toolkit's libraries for cross builds.
FOR_AARCH64 = "-for-aarch64"

def linux_on(cpu):
    """Returns the constraints of Linux on one of CPUS."""
    return [Label("@platforms//os:linux"), Label("@platforms//cpu:" + cpu)]

def _platform_cpu_impl(ctx):
    named = [cpu.label.name for cpu in ctx.attr._cpus if ctx.target_platform_has_constraint(cpu[platform_common.ConstraintValueInfo])]
    return [config_common.FeatureFlagInfo(value = named[0] if named else "another processor")]

platform_cpu = rule(
    implementation = _platform_cpu_impl,
    doc = "Names the processor of the platform that it is built for.",
    attrs = {"_cpus": attr.label_list(default = ["@platforms//cpu:" + cpu for cpu in CPUS])},
)

EXEC_CPU_ATTRS = {"_exec_cpu": attr.label(default = "//rules/private/toolchains:cpu", cfg = "exec")}

def exec_cpu(ctx):
    """Names the processor that the actions of a rule with EXEC_CPU_ATTRS run on."""
    return ctx.attr._exec_cpu[config_common.FeatureFlagInfo].value
