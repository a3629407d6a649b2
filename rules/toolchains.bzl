"""The rules that make a toolchain of your own targets. docs/toolchains.md shows how."""

load("//rules/private/toolchains:cuda_toolkit.bzl", _cuda_toolkit = "cuda_toolkit")
load("//rules/private/toolchains:llvm_toolkit.bzl", _llvm_toolkit = "llvm_toolkit")
load("//rules/private/toolchains:rocm_toolkit.bzl", _rocm_toolkit = "rocm_toolkit")

cuda_toolkit = _cuda_toolkit
llvm_toolkit = _llvm_toolkit
rocm_toolkit = _rocm_toolkit
