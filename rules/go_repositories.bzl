"""Sets up the link wrapper's build from a WORKSPACE file. Load it after `offload_dependencies()`."""

load("//rules/private/workspace:go_dependencies.bzl", _offload_go_dependencies = "offload_go_dependencies")

offload_go_dependencies = _offload_go_dependencies
