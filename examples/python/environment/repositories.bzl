"""Repositories for what a Python environment holds: that of --repo_env=PYTHON=PROGRAM, or else of python3 on PATH."""

def _ask(rctx, expression):
    python = rctx.getenv("PYTHON") or rctx.which("python3")
    if not python:
        fail("python3 is not on PATH: give --repo_env=PYTHON=/path/to/python.")
    result = rctx.execute([python, "-c", "import importlib.util, sys, sysconfig; print({})".format(expression)])
    if result.return_code:
        fail("{} failed:\n{}".format(python, result.stderr))
    return result.stdout.strip()

def _python_headers_impl(rctx):
    rctx.symlink(_ask(rctx, "sysconfig.get_path('include')"), "include")
    rctx.symlink(Label(":python.BUILD.bazel"), "BUILD.bazel")

python_headers = repository_rule(
    implementation = _python_headers_impl,
    doc = "Python's own headers. An extension module links no libpython.",
    local = True,
)

def _python_package_impl(rctx):
    origin = _ask(rctx, "getattr(importlib.util.find_spec('{}'), 'origin', '')".format(rctx.attr.module))
    if not origin:
        fail("{} is not installed: install it, or give another environment with --repo_env=PYTHON=/path/to/python.".format(rctx.attr.module))
    rctx.symlink(rctx.path(origin).dirname, "package")
    for name in rctx.attr.shared_headers:
        if not rctx.path("package/include/" + name).exists:
            rctx.symlink("{}/include/{}".format(_ask(rctx, "sys.prefix"), name), "include/" + name)
    rctx.symlink(rctx.attr.build_file, "BUILD.bazel")

python_package = repository_rule(
    implementation = _python_package_impl,
    doc = "An installed package, in the folder `package`.",
    attrs = {
        "build_file": attr.label(doc = "Its BUILD file.", mandatory = True),
        "module": attr.string(doc = "The name that Python imports.", mandatory = True),
        "shared_headers": attr.string_list(doc = "Folders of headers that conda moves out of the package. They appear in `include`."),
    },
    local = True,
)
