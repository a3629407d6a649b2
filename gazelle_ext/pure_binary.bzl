"""A Go program without cgo. Only a module that has rules_go can load this file."""

load(":exec_tool.bzl", "link_to_actual")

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
    implementation = link_to_actual,
    doc = """Builds a Go program without cgo, and so on the link wrapper's standard library.

An older `gazelle_binary` refuses `pure`, and a newer one cannot be embedded in a `go_binary` that has it.""",
    attrs = {"actual": attr.label(doc = "The program.", cfg = _pure, executable = True, mandatory = True)},
    executable = True,
)
