"""The rules behind the public macros of the same names, so that Stardoc can list their attributes."""

load("//rules/private/rules:device_image.bzl", _device_image = "device_image")  # buildifier: disable=bzl-visibility
load("//rules/private/rules:device_import.bzl", _device_import = "device_import")  # buildifier: disable=bzl-visibility
load("//rules/private/rules:library_import.bzl", _library_import = "library_import")  # buildifier: disable=bzl-visibility
load("//rules/private/rules:offload_library.bzl", _offload_library = "offload_library")  # buildifier: disable=bzl-visibility

device_image = _device_image
device_import = _device_import
library_import = _library_import
offload_library = _offload_library
