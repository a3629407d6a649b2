"""The test that needs no GPU."""

load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("//rules/private:aspect.bzl", "offload_aspect")
load("//rules/private:languages.bzl", "TARGET_ATTRS")
load("//rules/private/actions:check.bzl", "check")
load("//rules/private/actions:linkwrapper.bzl", "LINKWRAPPER_ATTRS")
load("//rules/private/check:contents.bzl", "ContentsInfo", "contents_aspect")
load("//rules/private/check:verdicts.bzl", "finished_file", "verdict_test")

def _report(ctx, index, dep):
    file, link = finished_file(ctx, index, dep)
    allow = depset(ctx.attr.allow, transitive = [dep[ContentsInfo].allow])
    return check(ctx, "_offload/{}.check{}".format(ctx.label.name, index), dep.label, file, link, allow, ["--keep-going"])

def _offload_check_test_impl(ctx):
    return [verdict_test(ctx, [_report(ctx, index, dep) for index, dep in enumerate(ctx.attr.deps)], "host and device agree")]

offload_check_test = rule(
    implementation = _offload_check_test_impl,
    doc = "Checks without a GPU that a built file holds its kernels, that it registers them, and that each configured GPU finds every one. " +
          "It reads the file, and runs none of it. See [linking.md](linking.md#checking-without-a-gpu).",
    attrs = LINKWRAPPER_ATTRS | TARGET_ATTRS | {
        "allow": attr.string_list(doc = "Regular expressions for the demangled names of kernels that some targets lack on purpose. " +
                                        "One that starts with `//` or `@` is for the labels of libraries that are not to be judged."),
        "deps": attr.label_list(
            doc = "Libraries, programs or shared libraries, each checked on its own.",
            aspects = [offload_aspect, contents_aspect],
            mandatory = True,
            allow_empty = False,
        ),
    },
    fragments = ["cpp"],
    test = True,
    toolchains = use_cc_toolchain(),
)
