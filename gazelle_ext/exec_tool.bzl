"""A program that is built as build tools are."""

def _link_impl(ctx):
    link = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = link, target_file = ctx.executable.actual, is_executable = True)
    return [DefaultInfo(executable = link)]

exec_tool = rule(
    implementation = _link_impl,
    doc = """Runs a program that was built in the exec configuration.

rules_go compiles Go's standard library once for each configuration, which takes minutes.
This way Gazelle shares the link wrapper's, and no change of target flags rebuilds it.""",
    attrs = {"actual": attr.label(doc = "The program.", allow_single_file = True, cfg = "exec", executable = True, mandatory = True)},
    executable = True,
)

# What `pure = "on"` sets in a go_binary.
_PURE = {
    "@io_bazel_rules_go//go/config:msan": False,
    "@io_bazel_rules_go//go/config:pure": True,
    "@io_bazel_rules_go//go/config:race": False,
}

def _pure_impl(_settings, _attr):
    return _PURE

_pure = transition(implementation = _pure_impl, inputs = [], outputs = _PURE.keys())

pure_binary = rule(
    implementation = _link_impl,
    doc = """Builds a Go program without cgo, and so on the link wrapper's standard library.

An older `gazelle_binary` refuses `pure`, and a newer one cannot be embedded in a `go_binary` that has it.""",
    attrs = {"actual": attr.label(doc = "The program.", cfg = _pure, executable = True, mandatory = True)},
    executable = True,
)
