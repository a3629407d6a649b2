"""The test that keeps kernels lean."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("//rules/private:aspect.bzl", "offload_aspect")
load("//rules/private:languages.bzl", "ARCH_ATTRS")
load("//rules/private:names.bzl", "user_label")
load("//rules/private/actions:linkwrapper.bzl", "LINKWRAPPER_ATTRS")
load("//rules/private/actions:report.bzl", "hold_budget")
load("//rules/private/check:contents.bzl", "contents_aspect")
load("//rules/private/check:verdicts.bzl", "VERDICT_EXEC_GROUPS", "finished_file", "verdict_test")

_NO_BOUND = -1

_BOUNDS = {
    "max_code": "The most bytes of a kernel's machine code.",
    "max_constant": "The most bytes of constant memory.",
    "max_registers": "The most registers for a thread. For AMD, vector registers.",
    "max_shared": "The most bytes of static shared memory for a block.",
    "max_spills": "The most spills: 0 for none.",
    "max_stack": "The most bytes of stack for a thread.",
    "min_occupancy": "The least occupancy, in percent.",
}

def _options(ctx):
    bounds = {name: getattr(ctx.attr, name) for name in _BOUNDS if getattr(ctx.attr, name) != _NO_BOUND}
    if not bounds:
        fail("{} has no bound. Set one of {}.".format(user_label(ctx.label), ", ".join(_BOUNDS.keys())))
    options = ["--{}={}".format(name.replace("_", "="), value) for name, value in bounds.items()]
    options += ["--match=" + pattern for pattern in ctx.attr.kernels]
    options += ["--exclude=" + pattern for pattern in ctx.attr.exclude]
    options += ["--arch=" + pattern for pattern in ctx.attr.archs]
    options += ["--block-size={}".format(ctx.attr.block_size)] if ctx.attr.block_size else []
    return options + (["--allow-unknown"] if ctx.attr.allow_unknown else [])

def _offload_budget_test_impl(ctx):
    verdict = hold_budget(ctx, [finished_file(ctx, index, dep) for index, dep in enumerate(ctx.attr.deps)], _options(ctx))
    return [verdict_test(ctx, [verdict], "the budget is kept")]

offload_budget_test = rule(
    implementation = _offload_budget_test_impl,
    doc = "Holds kernels to bounds on registers, spills, memory, code size and occupancy, without a GPU. A bound of -1 is none. " +
          "It also fails on a figure that the images do not hold, and on a pattern that picks no kernel. See [kernel_report.md](kernel_report.md#budgets).",
    attrs = LINKWRAPPER_ATTRS | ARCH_ATTRS | {name: attr.int(doc = doc, default = _NO_BOUND) for name, doc in _BOUNDS.items()} | {
        "allow_unknown": attr.bool(doc = "Lists the bounded figures that are not known, and does not fail on them."),
        "archs": attr.string_list(doc = "The GPUs to judge, such as `sm_90` or `gfx*`. By default, all."),
        "block_size": attr.int(doc = "The threads in a block, for `min_occupancy`. With 0, the size that is best for each kernel."),
        "deps": attr.label_list(
            doc = "Libraries, programs or shared libraries, whose kernels are judged together.",
            aspects = [offload_aspect, contents_aspect],
            mandatory = True,
            allow_empty = False,
        ),
        "exclude": attr.string_list(doc = "As `kernels`, for those that are not judged."),
        "kernels": attr.string_list(doc = "Regular expressions for the demangled names of the kernels to judge. By default, all. " +
                                          "One that starts with `//` or `@` is for the labels of their libraries."),
    },
    exec_groups = VERDICT_EXEC_GROUPS,
    fragments = ["cpp"],
    test = True,
    toolchains = use_cc_toolchain(),
)
