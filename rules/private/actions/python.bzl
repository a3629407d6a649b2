"""Finishes a linked Python extension module."""

load(":linkwrapper.bzl", "linkwrapper_args", "run_linkwrapper")

def check_init_function(ctx, file, module):
    """Registers an action that fails unless Python would find the module's init function.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS.
      file: the shared library.
      module: the module's name.

    Returns:
      The output, for the group `_validation`.
    """
    output = ctx.actions.declare_file("_offload/{}.init".format(ctx.label.name))
    args = linkwrapper_args(ctx)
    args.add_all(["-o", output, "--input", file, "--module", module])
    run_linkwrapper(ctx, "pyinit", args, inputs = [file], outputs = [output], mnemonic = "OffloadPythonInit", progress_message = "Finding the init function of %{input}")
    return output

def keep_run_path(ctx, file, run_path, output):
    """Registers an action that copies a shared library without Bazel's folders in its run path.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS.
      file: the shared library.
      run_path: the part of its run path that stays.
      output: the file to make.
    """
    args = linkwrapper_args(ctx)
    args.add_all(["-o", output, "--input", file, "--keep", run_path])
    run_linkwrapper(ctx, "runpath", args, inputs = [file], outputs = [output], mnemonic = "OffloadRunPath", progress_message = "Setting the run path of %{output}")
