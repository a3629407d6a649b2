"""What building the link wrapper takes, for WORKSPACE files. Tests hold the versions to MODULE.bazel and go.sum."""

load("@bazel_gazelle//:deps.bzl", "gazelle_dependencies", "go_repository")
load("@bazel_tools//tools/build_defs/repo:utils.bzl", "maybe")
load("@io_bazel_rules_go//go:deps.bzl", "go_register_toolchains", "go_rules_dependencies")

# buildifier: disable=unnamed-macro
def offload_go_dependencies():
    """Declares a Go SDK and the link wrapper's Go modules.

    Call it after your own set-up of rules_go and Gazelle, if you have one, which then stays in force.
    Leave it out if `--@rules_offload//rules:linkwrapper` names a prebuilt wrapper.

    ```starlark
    load("@rules_offload//rules:go_repositories.bzl", "offload_go_dependencies")

    offload_go_dependencies()
    ```
    """
    if not native.existing_rule("io_bazel_rules_nogo"):
        go_rules_dependencies()
        go_register_toolchains(version = "1.26.8")
    if not native.existing_rule("bazel_gazelle_go_repository_cache"):
        # The default is the user's WORKSPACE, a file that may have another name.
        gazelle_dependencies(go_repository_default_config = Label("//:WORKSPACE"))
    maybe(
        go_repository,
        name = "com_github_ianlancetaylor_demangle",
        importpath = "github.com/ianlancetaylor/demangle",
        sum = "h1:QixF8Mcbe87ET7pK/fPbBJ9GXFddmEY8yYMepzMzo30=",
        version = "v0.0.0-20260724033716-83e58baca724",
    )
    maybe(
        go_repository,
        name = "com_github_klauspost_compress",
        importpath = "github.com/klauspost/compress",
        sum = "h1:VsB4HPswih7mmZ8WleSFQ75c/Ui1M4trX5oAsJnhSlk=",
        version = "v1.19.1",
    )
