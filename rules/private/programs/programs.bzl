"""The project's Go programs as a release archive holds them, and the toolchain that picks the link wrapper."""

load("//rules/private/rules:offload_variant.bzl", "own_executable")
load("//rules/private/toolchains:cpus.bzl", "CPUS")

_TOOLCHAIN_TYPE = Label("//rules/private/programs:toolchain_type")

linkwrapper_toolchain = rule(
    implementation = lambda ctx: [platform_common.ToolchainInfo(program = ctx.attr.program[DefaultInfo])],
    doc = "A link wrapper.",
    attrs = {"program": attr.label(doc = "The program.", allow_single_file = True, cfg = "target", executable = True, mandatory = True)},
)

resolved_linkwrapper = rule(
    implementation = lambda ctx: [own_executable(ctx, ctx.toolchains[_TOOLCHAIN_TYPE].program)],
    doc = "The link wrapper for the platform that this target is built for, which for a rule's tool is that rule's execution platform.",
    executable = True,
    toolchains = [_TOOLCHAIN_TYPE],
)

def prebuilt(program):
    """Returns a `select()` of one of the release archive's programs, for the platform that it is built for."""
    return select(
        {Label("//rules/private/programs:on_linux_" + cpu): Label("//rules/private/programs:linux_{}/{}".format(cpu, program)) for cpu in CPUS},
        no_match_error = "This archive of rules_offload has {} only for Linux on {}. For another platform, use the archive whose name ends in -with-go.tar.gz.".format(program, " and ".join(CPUS)),
    )

def _needs_go_impl(ctx):
    fail("@rules_offload//{} is Go source, which this archive of rules_offload leaves out. ".format(ctx.label.package) +
         "For a gazelle_binary of your own, give archive_override the archive whose name ends in -with-go.tar.gz. Or run @rules_offload//gazelle_ext:gazelle.")

needs_go = rule(implementation = _needs_go_impl, doc = "Stands for a Go library in the release archive, and says where to find it.")
