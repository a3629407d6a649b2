"""Sets up rules_offload from a WORKSPACE file."""

load("//rules/private/workspace:dependencies.bzl", _offload_dependencies = "offload_dependencies")
load("//rules/private/workspace:toolkits.bzl", _offload_toolkits = "offload_toolkits")

offload_dependencies = _offload_dependencies
offload_toolkits = _offload_toolkits
