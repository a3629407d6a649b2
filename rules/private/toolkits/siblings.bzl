"""Lets Debian's shared libraries, which have no run path, find one another."""

load("//rules/private/actions:linkwrapper.bzl", "LINKWRAPPER_ATTRS", "linkwrapper_args", "run_linkwrapper")

def _siblings_impl(ctx):
    for library, copy in zip(ctx.files.srcs, ctx.outputs.outs):
        args = linkwrapper_args(ctx)
        args.add_all(["--input", library, "--set", "$ORIGIN", "-o", copy])
        run_linkwrapper(
            ctx,
            "runpath",
            args,
            inputs = [library],
            outputs = [copy],
            execution_requirements = {"no-cache": ""},  # copying is faster than fetching
            mnemonic = "OffloadAdapt",
            progress_message = "Adapting %{output}",
        )

siblings = rule(
    implementation = _siblings_impl,
    doc = "Copies shared libraries, each with its own folder as its run path.",
    attrs = LINKWRAPPER_ATTRS | {
        "outs": attr.output_list(doc = "The copies, in one folder.", mandatory = True),
        "srcs": attr.label_list(doc = "The libraries.", allow_files = True, mandatory = True),
    },
)
