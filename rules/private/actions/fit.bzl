"""Asks clang which of the C++ toolchain's options each of its passes can use."""

load("//rules/private/compilers:common.bzl", "add_include_folders")
load(":linkwrapper.bzl", "linkwrapper_args", "run_linkwrapper")

def fit_options(job, command, modes):
    """Registers the action.

    Args:
      job: the result of `make_job`.
      command: one of its commands.
      modes: a dict from `host`, and from each kind of device, to the options that choose that pass. They must need no toolkit.

    Returns:
      A dict with the same keys, of response files. Each has the macros, the include folders and the options.
    """
    ctx, llvm = job.ctx, job.tools.llvm
    files = {half: ctx.actions.declare_file("_offload/{}.options/{}.{}".format(ctx.label.name, command.number, half)) for half in modes}
    args = linkwrapper_args(ctx)
    args.add_all(["--clang", llvm.clang, "--compiler", command.compiler, "--language", command.language])
    for half, mode in modes.items():
        args.add("--host" if half == "host" else "--device", files[half])
        args.add_all(mode, format_each = "--mode=%s")
    args.add_all(job.host_copts, format_each = "--host-option=%s")
    args.add("--")
    args.add_all(job.context.defines, format_each = "-D%s")
    add_include_folders(args, job.context, job.toolkit_folders)
    args.add_all(command.flags)
    run_linkwrapper(
        ctx,
        "fit",
        args,
        inputs = depset([llvm.clang] + ctx.files.additional_compiler_inputs, transitive = [llvm.shared_libraries, job.cc_toolchain.all_files]),
        outputs = files.values(),
        env = command.env,
        use_default_shell_env = True,
        mnemonic = "OffloadOptions",
        progress_message = "Trying the options of %{label} on clang",
    )
    return files
