"""Makes the static library that stands for shared ones, and opens them at the first call."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//rules/private:names.bzl", "user_label")

LoaderWriterInfo = provider(doc = "Writes a loader's source.", fields = {"program": "The link wrapper, as a `FilesToRunProvider`."})

loader_writer = rule(
    implementation = lambda ctx: [LoaderWriterInfo(program = ctx.attr._linkwrapper[DefaultInfo].files_to_run)],
    doc = "Holds the link wrapper for a `select()` that must be made in the target's configuration.",
    attrs = {"_linkwrapper": attr.label(default = "//rules/private:linkwrapper", cfg = "exec", executable = True)},
    provides = [LoaderWriterInfo],
)

def loader(ctx, cc, writer, libraries, below):
    """Registers the actions.

    Args:
      ctx: the context of a rule with `when_absent`.
      cc: the arguments that name the C++ toolchain to `cc_common`.
      writer: a `LoaderWriterInfo`.
      libraries: the shared libraries, or the stub.
      below: a depset of the shared libraries that those need, each after what it needs itself.

    Returns:
      A list of `LibraryToLink`.
    """
    source = ctx.actions.declare_file("_offload/{}/loader.c".format(ctx.label.name))
    args = ctx.actions.args()
    args.add_all(["loader", "--label", user_label(ctx.label), "-o", source])
    args.add_all(["{}={}".format(*item) for item in ctx.attr.when_absent.items()], before_each = "--absent")
    args.add_all(below, before_each = "--below")
    args.add_all(libraries)
    ctx.actions.run(
        executable = writer.program,
        arguments = [args],
        inputs = depset(libraries, transitive = [below]),
        outputs = [source],
        mnemonic = "OffloadLoader",
        progress_message = "Writing the loader of %{label}",
        toolchain = None,
    )

    # Link-time optimization would rename the functions that its assembly calls.
    name = ctx.label.name + ".loader"
    outputs = cc_common.compile(name = name, actions = ctx.actions, srcs = [source], user_compile_flags = ["-fno-lto", "-w"], **cc)[1]
    linked = cc_common.create_linking_context_from_compilation_outputs(name = name, actions = ctx.actions, compilation_outputs = outputs, disallow_dynamic_library = True, **cc)
    return [linked[1].library_to_link]
