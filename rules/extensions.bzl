"""The module extension that chooses toolkits."""

load("//rules/private/toolkits:extension.bzl", _offload = "offload")

offload = _offload
