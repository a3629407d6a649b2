"""The Bazel modules that the rules load, for WORKSPACE files."""

load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")
load("@bazel_tools//tools/build_defs/repo:utils.bzl", "maybe")

def _release(name, project, file, sha256, strip_prefix = ""):
    maybe(
        http_archive,
        name = name,
        sha256 = sha256,
        strip_prefix = strip_prefix,
        url = "https://github.com/{}/releases/download/{}".format(project, file),
    )

# buildifier: disable=unnamed-macro
def offload_dependencies():
    """Declares bazel_skylib, rules_cc, rules_go and Gazelle, unless the WORKSPACE file already has.

    ```starlark
    load("@rules_offload//rules:repositories.bzl", "offload_dependencies")

    offload_dependencies()
    ```
    """
    _release(
        name = "bazel_gazelle",
        project = "bazel-contrib/bazel-gazelle",
        file = "v0.47.0/bazel-gazelle-v0.47.0.tar.gz",
        sha256 = "675114d8b433d0a9f54d81171833be96ebc4113115664b791e6f204d58e93446",
    )
    _release(
        name = "bazel_skylib",
        project = "bazelbuild/bazel-skylib",
        file = "1.8.2/bazel-skylib-1.8.2.tar.gz",
        sha256 = "6e78f0e57de26801f6f564fa7c4a48dc8b36873e416257a92bbb0937eeac8446",
    )
    _release(
        name = "io_bazel_rules_go",
        project = "bazel-contrib/rules_go",
        file = "v0.59.0/rules_go-v0.59.0.zip",
        sha256 = "68af54cb97fbdee5e5e8fe8d210d15a518f9d62abfd71620c3eaff3b26a5ff86",
    )
    _release(
        name = "rules_cc",
        project = "bazelbuild/rules_cc",
        file = "0.1.5/rules_cc-0.1.5.tar.gz",
        sha256 = "b8b918a85f9144c01f6cfe0f45e4f2838c7413961a8ff23bc0c6cdf8bb07a3b6",
        strip_prefix = "rules_cc-0.1.5",
    )
