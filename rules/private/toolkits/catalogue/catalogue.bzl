"""The vendor libraries behind `@rules_offload//rules/libs`.

The toolkit repositories and `//rules/libs` make their targets from this file, and Gazelle
evaluates it with go.starlark.net to resolve includes. So it is plain Starlark: no `load`, no `struct`.
"""

def _library(
        toolkit,
        headers = [],
        packages = [],
        shared = [],
        static = [],
        deps = [],
        linkopts = [],
        implicit_in = [],
        call_pattern = "",
        neutral_name = ""):
    """Describes one library.

    Args:
      toolkit: the toolkit that holds it, `cuda` or `rocm`.
      headers: what an `#include` may name, as globs in which `**` crosses folders.
      packages: the locked packages that hold it, fetched when it is first used. Empty when the
        toolkit's own packages do.
      shared: its shared libraries, each as the NAME of libNAME.so.
      static: the archives of its `_static` form, each as the NAME of libNAME.a.
      deps: the other entries that it needs.
      linkopts: the system libraries that its archives need.
      implicit_in: the languages whose rules depend on it unasked.
      call_pattern: when set, including a header is not enough to need the library: the file must
        also call a function whose whole name matches this regular expression.
      neutral_name: a label shared with the other vendor's counterpart. It gives CUDA and HIP rules
        each their own vendor's library, and plain C++ nothing.

    Returns:
      A dict of the arguments.
    """
    return {
        "call_pattern": call_pattern,
        "deps": deps,
        "headers": headers,
        "implicit_in": implicit_in,
        "linkopts": linkopts,
        "neutral_name": neutral_name,
        "packages": packages,
        "shared": shared,
        "static": static,
        "toolkit": toolkit,
    }

LIBRARIES = {
    "cub": _library("cuda", headers = ["cub/**"], deps = ["cuda_thrust"]),
    "cuda_driver": _library(
        "cuda",
        headers = ["cuda.h", "cudaTypedefs.h"],
        shared = ["cuda"],
        deps = ["cuda_headers"],
        call_pattern = "cu[A-Z][A-Za-z0-9_]*",
    ),
    "cuda_runtime": _library(
        "cuda",
        headers = ["cuda_runtime.h", "cuda_runtime_api.h"],
        implicit_in = ["cuda"],
    ),
    "cuda_thrust": _library("cuda", headers = ["thrust/**"], neutral_name = "thrust"),
    "hip_runtime": _library("rocm", headers = ["hip/**"], shared = ["amdhip64"], implicit_in = ["hip"]),
    "rocthrust": _library("rocm", headers = ["thrust/**"], neutral_name = "thrust"),
}
