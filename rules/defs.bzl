"""The rules. docs/reference.md describes each."""

load(
    "//rules/private:language_macros.bzl",
    _cuda_binary = "cuda_binary",
    _cuda_library = "cuda_library",
    _cuda_test = "cuda_test",
    _hip_binary = "hip_binary",
    _hip_library = "hip_library",
    _hip_test = "hip_test",
    _openmp_binary = "openmp_binary",
    _openmp_library = "openmp_library",
    _openmp_test = "openmp_test",
)
load(
    "//rules/private:macros.bzl",
    _device_image = "device_image",
    _device_import = "device_import",
    _library_import = "library_import",
    _offload_binary = "offload_binary",
    _offload_library = "offload_library",
    _offload_python_extension = "offload_python_extension",
    _offload_shared_library = "offload_shared_library",
    _offload_test = "offload_test",
)
load("//rules/private:providers.bzl", _OffloadInfo = "OffloadInfo", _OffloadTargetsInfo = "OffloadTargetsInfo")
load("//rules/private/check:aspect.bzl", _offload_check = "offload_check")
load("//rules/private/check:report.bzl", _offload_report = "offload_report")
load("//rules/private/rules:configure_file.bzl", _configure_file = "configure_file")
load("//rules/private/rules:device_link.bzl", _device_link = "device_link")
load("//rules/private/rules:offload_budget_test.bzl", _offload_budget_test = "offload_budget_test")
load("//rules/private/rules:offload_check_test.bzl", _offload_check_test = "offload_check_test")
load("//rules/private/rules:offload_condition.bzl", _offload_condition = "offload_condition")
load("//rules/private/rules:offload_install.bzl", _offload_install = "offload_install")
load("//rules/private/rules:offload_instances.bzl", _offload_instances = "offload_instances")
load("//rules/private/rules:offload_targets.bzl", _offload_targets = "offload_targets")
load("//rules/private/rules:offload_variant.bzl", _offload_variant = "offload_variant")
load("//rules/private/rules:opencl_library.bzl", _opencl_library = "opencl_library")
load("//rules/private/rules:opencl_program.bzl", _opencl_program = "opencl_program")

offload_library = _offload_library
offload_binary = _offload_binary
offload_test = _offload_test
offload_shared_library = _offload_shared_library
offload_python_extension = _offload_python_extension

cuda_library = _cuda_library
cuda_binary = _cuda_binary
cuda_test = _cuda_test

hip_library = _hip_library
hip_binary = _hip_binary
hip_test = _hip_test

openmp_library = _openmp_library
openmp_binary = _openmp_binary
openmp_test = _openmp_test

opencl_library = _opencl_library
opencl_program = _opencl_program

device_link = _device_link
device_import = _device_import
device_image = _device_image
library_import = _library_import
offload_check = _offload_check
offload_check_test = _offload_check_test
offload_install = _offload_install
offload_report = _offload_report
offload_budget_test = _offload_budget_test

configure_file = _configure_file
offload_instances = _offload_instances

offload_targets = _offload_targets
offload_condition = _offload_condition
offload_variant = _offload_variant

OffloadInfo = _OffloadInfo
OffloadTargetsInfo = _OffloadTargetsInfo
