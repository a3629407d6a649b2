"""Registers the operator squash::softsign with PyTorch."""

import torch  # first, so that its libraries are loaded

from . import _ops  # noqa: F401

softsign = torch.ops.squash.softsign
