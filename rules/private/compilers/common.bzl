"""What every compiler's actions share."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load("//rules/private:archs.bzl", "nvidia_level")
load("//rules/private/actions:memory.bzl", "ALLOCATOR_ENV")

# From a CUDA toolkit's major version to the oldest GPU that it compiles for.
_OLDEST_GPU = {12: 50, 13: 75}

def add_include_folders(args, context, last = (), spell = str):
    """Adds a `CompilationContext`'s include folders in GCC's spelling.

    Args:
      args: an `Args`.
      context: the `CompilationContext`.
      last: those of its system folders that are to be searched after all others.
      spell: what to apply to each folder.
    """
    for option, folders in [("-iquote", context.quote_includes), ("-I", context.includes), ("-isystem", context.system_includes), ("-isystem", context.external_includes)]:
        args.add_all(folders, before_each = option, map_each = lambda folder: None if folder in last else spell(folder), allow_closure = True)
    for folders in [context.system_includes, context.external_includes] if last else []:
        args.add_all(folders, before_each = "-isystem", map_each = lambda folder: spell(folder) if folder in last else None, allow_closure = True)

def compiling(source, half):
    """Returns the progress message of a pass over a source."""
    return "Compiling {} for {}".format(source.file.short_path, half)

def run_compiler(job, executable, arguments, inputs, outputs, **kwargs):
    """Registers a compile, with the environment of Bazel's own C++ actions.

    Args:
      job: the result of `make_job`.
      executable: the compiler.
      arguments: a list of `Args`.
      inputs: a depset.
      outputs: a list of files.
      **kwargs: as in `actions.run`.
    """
    job.ctx.actions.run(
        executable = executable,
        arguments = arguments,
        inputs = inputs,
        outputs = outputs,
        # Compilers record the working directory by this name, which is the same in every sandbox.
        env = ALLOCATOR_ENV | job.commands[0].env | {"PWD": "/proc/self/cwd"},
        use_default_shell_env = True,
        resource_set = job.resource_set,
        toolchain = None,
        **kwargs
    )

def check_cuda_archs(job):
    """Refuses the architectures that the CUDA toolkit is known to have dropped. Of newer architectures the compiler is the judge.

    Args:
      job: the result of `make_job`.
    """
    version = job.tools.cuda.version
    oldest = _OLDEST_GPU.get(min(version[0], max(_OLDEST_GPU)), 0)
    for arch in job.archs:
        if nvidia_level(arch.virtual)[0] < oldest:
            fail("{}: CUDA {}.{} cannot compile for {}: its oldest architecture is sm_{}. Drop that architecture, or choose an older toolkit with offload.cuda.".format(
                job.name,
                version[0],
                version[1],
                arch.name,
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
