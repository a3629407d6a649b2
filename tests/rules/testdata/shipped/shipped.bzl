"""Files that hold their kernels, and files that have lost some. Those whose names start with `lost_` must fail the check."""

load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_cc//cc:cc_test.bzl", "cc_test")
load("@rules_offload//rules:defs.bzl", "offload_binary", "offload_check_test", "offload_library", "offload_shared_library")

def _calls(function, entry = ""):
    """Returns the attributes of a program, or with `entry` of a library, that refers to a function."""
    return {"local_defines": ["CALLED=" + function] + (["ENTRY=" + entry] if entry else []), "srcs": ["caller.cc"]}

def checked(rule, name, allow = [], **kwargs):
    """Declares a target and its check."""
    rule(name = name, **kwargs)
    offload_check_test(name = name + "_check", deps = [name], allow = allow)

def shipped(name):
    """Declares the targets for the language `name`."""
    p, lost = name + "_", "lost_" + name + "_"

    def library(kernel, macros = [], srcs = [], **kwargs):
        offload_library(name = p + kernel, language = name, srcs = ["kernel.cu"] + srcs, local_defines = ["NAME=" + kernel] + macros, deps = ["//gpu"], **kwargs)

    library("used")
    library("spare", ["STREAMS"], srcs = ["helper.cu"])
    library("enrols", ["ENROLS", "STREAMS"])
    library("kept", ["ENROLS"], alwayslink = True)
    for kernel in ["spare", "enrols", "kept"]:
        cc_library(name = p + "over_" + kernel, deps = [p + "used", p + kernel], **_calls("launch_used", "over"))

    checked(offload_binary, p + "whole.so", linkshared = True, deps = [p + "spare"])
    checked(cc_binary, lost + "plain.so", linkshared = True, deps = [p + "spare"])
    checked(offload_shared_library, lost + "indirect", deps = [p + "over_spare"])
    checked(offload_shared_library, p + "allowed", deps = [p + "over_spare"], allow = ["//shipped:.*_spare$"], tags = ["no_offload_check"])
    checked(offload_shared_library, p + "plug_in", deps = [p + "used"], **_calls("of_the_host", "entry"))

    checked(cc_binary, p + "unused", deps = [p + "over_spare"], **_calls("over"))
    checked(cc_binary, p + "helped", deps = [p + "spare", p + "kept"], **_calls("host_helper"))
    checked(cc_binary, lost + "direct", deps = [p + "used", p + "spare"], **_calls("launch_used"))
    checked(cc_binary, lost + "registry", deps = [p + "over_enrols"], **_calls("over"))
    checked(cc_test, p + "shared_objects", deps = [p + "over_kept"], **_calls("over"))
    checked(offload_binary, lost + "template", language = name, srcs = ["guarded.cu"], deps = ["//gpu"])
