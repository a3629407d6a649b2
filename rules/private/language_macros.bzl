"""The library, program and test of each language."""

load(":macros.bzl", "offload_binary", "offload_library", "offload_test")

def cuda_library(name, **kwargs):
    """Compiles CUDA sources for the host and for each configured NVIDIA GPU.

    It is `offload_library` with `language = "cuda"`.

    ```starlark
    cuda_library(name = "blur", srcs = ["blur.cu"], hdrs = ["blur.h"])
    ```

    Args:
      name: the library's name.
      **kwargs: the attributes of `offload_library`, such as `srcs`, `hdrs`, `deps`, `copts`, `nvcc_copts`, `rdc` and `only_archs`.
    """
    offload_library(name = name, language = "cuda", **kwargs)

def cuda_binary(name, **kwargs):
    """A program with CUDA sources, and one device link over all of its libraries.

    It is `offload_binary` with `language = "cuda"`.

    ```starlark
    cuda_binary(name = "app", srcs = ["main.cu"], deps = [":blur"])
    ```

    Args:
      name: the program's name.
      **kwargs: the attributes of `cuda_library`, and those of `cc_binary`.
    """
    offload_binary(name = name, language = "cuda", **kwargs)

def cuda_test(name, **kwargs):
    """A test with CUDA sources, and one device link over all of its libraries.

    It is `offload_test` with `language = "cuda"`.

    ```starlark
    cuda_test(name = "blur_test", srcs = ["blur_test.cu"], deps = [":blur"])
    ```

    Args:
      name: the test's name.
      **kwargs: the attributes of `cuda_library`, and those of `cc_test`.
    """
    offload_test(name = name, language = "cuda", **kwargs)

def hip_library(name, **kwargs):
    """Compiles HIP sources for the host and for each configured AMD GPU (NVIDIA's, with the flag `hip_platform=nvidia`).

    It is `offload_library` with `language = "hip"`.

    ```starlark
    hip_library(name = "blur", srcs = ["blur.hip"], hdrs = ["blur.h"])
    ```

    Args:
      name: the library's name.
      **kwargs: the attributes of `offload_library`, such as `srcs`, `hdrs`, `deps`, `copts`, `clang_copts`, `rdc` and `only_archs`.
    """
    offload_library(name = name, language = "hip", **kwargs)

def hip_binary(name, **kwargs):
    """A program with HIP sources, and one device link over all of its libraries.

    It is `offload_binary` with `language = "hip"`.

    ```starlark
    hip_binary(name = "app", srcs = ["main.hip"], deps = [":blur"])
    ```

    Args:
      name: the program's name.
      **kwargs: the attributes of `hip_library`, and those of `cc_binary`.
    """
    offload_binary(name = name, language = "hip", **kwargs)

def hip_test(name, **kwargs):
    """A test with HIP sources, and one device link over all of its libraries.

    It is `offload_test` with `language = "hip"`.

    ```starlark
    hip_test(name = "blur_test", srcs = ["blur_test.hip"], deps = [":blur"])
    ```

    Args:
      name: the test's name.
      **kwargs: the attributes of `hip_library`, and those of `cc_test`.
    """
    offload_test(name = name, language = "hip", **kwargs)

def openmp_library(name, **kwargs):
    """Compiles OpenMP sources for the host and for each configured GPU and `cpu`.

    It is `offload_library` with `language = "openmp"`.

    ```starlark
    openmp_library(name = "blur", srcs = ["blur.cc"], hdrs = ["blur.h"])
    ```

    Args:
      name: the library's name.
      **kwargs: the attributes of `offload_library`, such as `srcs`, `hdrs`, `deps`, `copts`, `clang_copts` and `only_archs`.
    """
    offload_library(name = name, language = "openmp", **kwargs)

def openmp_binary(name, **kwargs):
    """A program with OpenMP sources, and one device link over all of its libraries.

    It is `offload_binary` with `language = "openmp"`.

    ```starlark
    openmp_binary(name = "app", srcs = ["main.cc"], deps = [":blur"])
    ```

    Args:
      name: the program's name.
      **kwargs: the attributes of `openmp_library`, and those of `cc_binary`.
    """
    offload_binary(name = name, language = "openmp", **kwargs)

def openmp_test(name, **kwargs):
    """A test with OpenMP sources, and one device link over all of its libraries.

    It is `offload_test` with `language = "openmp"`.

    ```starlark
    openmp_test(name = "blur_test", srcs = ["blur_test.cc"], deps = [":blur"])
    ```

    Args:
      name: the test's name.
      **kwargs: the attributes of `openmp_library`, and those of `cc_test`.
    """
    offload_test(name = name, language = "openmp", **kwargs)
