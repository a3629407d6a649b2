"""Squashes numbers into the range from -1 to 1."""

from ._kernels import device_count, softsign, softsign_on_host

__all__ = ["device_count", "softsign", "softsign_on_host"]
