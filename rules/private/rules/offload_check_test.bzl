"""The test that needs no GPU."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private:aspect.bzl", "offload_aspect")
load("//rules/private:languages.bzl", "ARCH_ATTRS")
load("//rules/private:names.bzl", "user_label")
load("//rules/private/actions:check.bzl", "check")
load("//rules/private/actions:linkwrapper.bzl", "LINKWRAPPER_ATTRS")
load("//rules/private/check:contents.bzl", "ContentsInfo", "contents_aspect")
load("//rules/private/check:verdicts.bzl", "VERDICT_EXEC_GROUPS", "finished_file", "verdict_test")
load(":offload_install.bzl", "InstalledInfo")

def _report(ctx, index, dep, tree, installed):
    file, link = finished_file(ctx, index, dep)
    allow = depset(ctx.attr.allow, transitive = [dep[ContentsInfo].allow])
    options = ["--keep-going"] + (["--may-be-empty"] if tree else [])
    if installed:
        file, link = installed.file, struct(manifest = link.manifest, inputs = link.inputs + [tree])
        options += ["--installed", tree.path + "/" + installed.folder]
    return check(ctx, "_offload/{}.check{}".format(ctx.label.name, index), dep.label, file, link, allow, options)

def _checked(dep):
    """Lists the targets that a dependency stands for, each with the tree that holds it and its place there. Scripts are passed over."""
    if InstalledInfo not in dep:
        return [(dep, None, None)]
    info = dep[InstalledInfo]
    return [(target, info.tree, installed) for target, installed in info.targets if ContentsInfo in target and (target[ContentsInfo].file or CcInfo in target)]

def _offload_check_test_impl(ctx):
    reports = [_report(ctx, index, *checked) for index, checked in enumerate([checked for dep in ctx.attr.deps for checked in _checked(dep)])]
    if not reports:
        fail("deps of {}: nothing that is installed is a C++ library, program or shared library.".format(user_label(ctx.label)))
    return [verdict_test(ctx, reports, "host and device agree")]

offload_check_test = rule(
    implementation = _offload_check_test_impl,
    doc = "Checks without a GPU that a built file holds its kernels, that it registers them, and that each configured GPU finds every one. " +
          "It reads the file, and runs none of it. See [linking.md](linking.md#checking-without-a-gpu).",
    attrs = LINKWRAPPER_ATTRS | ARCH_ATTRS | {
        "allow": attr.string_list(doc = "Regular expressions for the demangled names of kernels that some architectures lack on purpose. " +
                                        "One that starts with `//` or `@` is for the labels of libraries that are not to be judged."),
        "deps": attr.label_list(
            doc = "Libraries, programs or shared libraries, each checked on its own. An `offload_install` stands for those that it installs.",
            aspects = [offload_aspect, contents_aspect],
            mandatory = True,
            allow_empty = False,
        ),
    },
    exec_groups = VERDICT_EXEC_GROUPS,
    fragments = ["cpp"],
    test = True,
    toolchains = use_cc_toolchain(),
)
