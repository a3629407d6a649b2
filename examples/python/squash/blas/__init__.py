"""Asks cuBLAS, which NVIDIA's own wheel installs."""

from ._blas import version

__all__ = ["version"]
