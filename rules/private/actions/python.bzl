"""Finishes a linked Python extension module."""

load(":linkwrapper.bzl", "linkwrapper_args", "run_linkwrapper")

def check_import(ctx, file, module, runfiles):
    """Registers an action that fails unless Python would find the module's init function, and the C++ symbols that it uses.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS and `allow_undefined`.
      file: the shared library.
      module: the module's name.
      runfiles: a depset of its runfiles, among which are its shared libraries.

    Returns:
      The output, for the group `_validation`.
    """
    output = ctx.actions.declare_file("_offload/{}.init".format(ctx.label.name))
    args = linkwrapper_args(ctx)
    args.add_all(["-o", output, "--input", file, "--module", module])
    libraries = [] if ctx.attr.allow_undefined else [library for library in runfiles.to_list() if "so" in library.basename.split(".")]
    args.add_all(["--allow-undefined"] if ctx.attr.allow_undefined else libraries)
    run_linkwrapper(ctx, "pyinit", args, inputs = [file] + libraries, outputs = [output], mnemonic = "OffloadPythonInit", progress_message = "Checking that Python can import %{input}")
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
