"""Measures the host half for `bazel coverage`, in the format of the C++ toolchain's gcov."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//rules/private/actions:linkwrapper.bzl", "linkwrapper_args", "run_linkwrapper")

COVERAGE_ATTRS = {"_gcov_runtime": attr.label(default = "//rules/private/host:gcov_runtime.c", allow_single_file = True)}

_COUNTING = ["--coverage", "-coverage", "-fprofile-arcs"]

def _counts(options):
    return any([option in options for option in _COUNTING])

def is_measured(ctx, cc, command):
    """Tells whether a target's sources need notes, the files from which gcov learns what the counters count.

    Args:
      ctx: the rule context.
      cc: the result of `configure_cc`.
      command: the result of `compile_command`. Some toolchains put their options for gcov there, and others in a feature that it cannot expand.

    Returns:
      A bool.
    """
    return ctx.coverage_instrumented() and (_counts(command.flags) or cc_common.is_enabled(feature_configuration = cc["feature_configuration"], feature_name = "gcc_coverage_map_format"))

def _has_gcc(job):
    return "clang" not in job.cc_toolchain.compiler

def toolchain_coverage(source):
    """Returns the options that measure a source under the C++ toolchain's own compiler, which names the notes after the object."""
    return ["--coverage", "-frandom-seed=" + source.id] if source.gcno else []

def clang_coverage(job, source):
    """Prepares to measure a source under clang.

    Args:
      job: the result of `make_job`.
      source: one of its sources.

    Returns:
      A struct of the `options` of the host pass, and its further `outputs`.
    """
    if not source.gcno:
        return struct(options = [], outputs = [])
    notes = source.gcno
    if _has_gcc(job):
        notes = job.ctx.actions.declare_file(source.stem + ".clang_notes")
        args = linkwrapper_args(job.ctx)
        args.add_all(["--gcc", source.command.compiler, "--notes", notes, "-o", source.gcno])
        run_linkwrapper(
            job.ctx,
            "gcno",
            args,
            inputs = depset([notes], transitive = [job.cc_toolchain.all_files]),
            outputs = [source.gcno],
            env = source.command.env,
            use_default_shell_env = True,
            mnemonic = "OffloadCoverage",
            progress_message = "Converting %{output}",
        )

    # Bazel's tests strip three folders from this path, and look for the counts beside the notes.
    counts = "/proc/self/cwd/{}.gcda".format(source.gcno.path.removesuffix(".gcno"))
    return struct(options = ["--coverage", "-Xclang", "-coverage-notes-file=" + notes.path, "-Xclang", "-coverage-data-file=" + counts], outputs = [notes])

def coverage_runtime(job, cc):
    """Compiles what clang's counters call, if the job has counters and the C++ toolchain lacks that.

    Args:
      job: the result of `make_job`, for a rule with COVERAGE_ATTRS.
      cc: the result of `configure_cc`.

    Returns:
      A list of objects.
    """
    options = job.host_copts + job.clang_copts + [flag for command in job.commands for flag in command.flags]
    if not ((job.sources[0].gcno or _counts(options)) and hasattr(job.tools, "llvm") and _has_gcc(job)):
        return []
    use_pic = job.cc_toolchain.needs_pic_for_dynamic_libraries(feature_configuration = cc["feature_configuration"])
    compiled = cc_common.compile(
        name = job.ctx.label.name + ".gcov",
        actions = job.ctx.actions,
        srcs = [job.ctx.file._gcov_runtime],
        user_compile_flags = ["-w", "-std=gnu11", "-fno-lto"],
        disallow_nopic_outputs = use_pic,
        disallow_pic_outputs = not use_pic,
        **cc
    )[1]
    return compiled.pic_objects + compiled.objects
