"""What every compiler's actions share."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//rules/private:targets.bzl", "nvidia_level")

# From a CUDA toolkit's major version to the oldest GPU that it compiles for.
_OLDEST_GPU = {12: 50, 13: 75}

def add_include_folders(args, context, **kwargs):
    """Adds a `CompilationContext`'s include folders in GCC's spelling.

    Args:
      args: an `Args`.
      context: the `CompilationContext`.
      **kwargs: as in `Args.add_all`.
    """
    args.add_all(context.quote_includes, before_each = "-iquote", **kwargs)
    args.add_all(context.includes, before_each = "-I", **kwargs)
    args.add_all(context.system_includes, before_each = "-isystem", **kwargs)
    args.add_all(context.external_includes, before_each = "-isystem", **kwargs)

def compiling(source, half):
    """Returns the progress message of a pass over a source."""
    return "Compiling {} for {}".format(source.file.short_path, half)

def run_compiler(job, executable, arguments, inputs, output, **kwargs):
    """Registers a compile, with the environment of Bazel's own C++ actions.

    Args:
      job: the result of `make_job`.
      executable: the compiler.
      arguments: a list of `Args`.
      inputs: a depset.
      output: the one output.
      **kwargs: as in `actions.run`.
    """
    job.ctx.actions.run(
        executable = executable,
        arguments = arguments,
        inputs = inputs,
        outputs = [output],
        # Compilers record the working directory by this name, which is the same in every sandbox.
        env = job.command.env | {"PWD": "/proc/self/cwd"},
        use_default_shell_env = True,
        toolchain = None,
        **kwargs
    )

def check_cuda_targets(job):
    """Refuses the targets that the CUDA toolkit is known to have dropped. Of newer targets the compiler is the judge.

    Args:
      job: the result of `make_job`.
    """
    version = job.tools.cuda.version
    oldest = _OLDEST_GPU.get(min(version[0], max(_OLDEST_GPU)), 0)
    for target in job.targets:
        if nvidia_level(target.virtual)[0] < oldest:
            fail("{}: CUDA {}.{} cannot compile for {}: its oldest target is sm_{}. Drop that target, or choose an older toolkit with offload.cuda.".format(
                job.name,
                version[0],
                version[1],
                target.name,
                oldest,
            ))

def check_cuda_flags(job):
    """Refuses the flags that the CUDA toolkit is too old for.

    Args:
      job: the result of `make_job`, for CUDA code.
    """
    for name, used, first in [("device_lto", job.lto, (12, 8)), ("compress", job.ctx.attr._compress[BuildSettingInfo].value != "none", (12, 6))]:
        if used and job.tools.cuda.version < first:
            fail("{}: --@rules_offload//rules:{} needs CUDA {}.{} or later. Take it out, or choose a newer toolkit with offload.cuda.".format(job.name, name, *first))
