"""A repository that lists the declared toolkits, and whose fetch downloads nothing."""

load(":origin.bzl", "machine_cpu")

_INDEX = """\
TOOLKITS = {{kind: [struct(**toolkit) for toolkit in toolkits] for kind, toolkits in {}.items()}}

# Only the module extension's own repositories can name all of them.
def in_toolkit(label):
    return Label(label)
"""

def _index_repository_impl(rctx):
    rctx.file("BUILD.bazel", "")
    rctx.file("toolkits.bzl", _INDEX.format(repr({
        kind: [toolkit | {"cpu": toolkit["cpu"] or machine_cpu(rctx)} for toolkit in toolkits]
        for kind, toolkits in json.decode(rctx.attr.toolkits).items()
    })))

index_repository = repository_rule(
    implementation = _index_repository_impl,
    doc = "Holds `toolkits.bzl`.",
    attrs = {"toolkits": attr.string(doc = "As JSON, a dict from a kind to its toolkits, each with its `name`, its `cpu`, `aarch64_is_given` and the `suffix` of its repositories.")},
)
