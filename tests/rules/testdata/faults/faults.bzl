"""Mistakes that must not give a clean build and a passing check."""

load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_offload//rules:defs.bzl", "device_link", "offload_check_test", "offload_library")

def faults(name):
    """Declares the targets for the language `name`."""
    p = name + "_"

    def library(library_name, source, deps = [], **kwargs):
        offload_library(name = p + library_name, srcs = [source], language = name, deps = ["//gpu"] + deps, **kwargs)

    library("halves", "halves.cu", host_copts = ["-DWIDTH=2"])
    offload_check_test(name = p + "halves_check", deps = [p + "halves"])
    library("unregistered", "unregistered.cu", host_copts = ["-DHOST_HALF"])
    offload_check_test(name = p + "unregistered_check", deps = [p + "unregistered"])
    offload_check_test(name = p + "allowed_check", deps = [p + "unregistered"], allow = ["^forgotten_kernel\\("])

    library("caller", "caller.cu", rdc = True)
    library("callee", "callee.cu", rdc = True)
    library("second_callee", "callee.cu", rdc = True)
    library("narrow_callee", "callee.cu", rdc = True, only_archs = ["sm_80", "gfx90a"])
    library("whole_caller", "caller.cu")
    library("whole_callee", "callee.cu")
    library("bystander", "bystander.cu")
    cc_library(name = p + "umbrella", deps = [p + "bystander", p + "whole_callee"])
    library("both_lack", "caller.cu", deps = [p + "umbrella"])
    library("caller_lacks", "caller.cu", deps = [p + "bystander", p + "callee"])
    offload_library(name = p + "one_library", srcs = ["callee.cu", "caller.cu"], language = name, deps = ["//gpu"])
    device_link(name = p + "undefined", deps = [p + "caller", p + "umbrella"])
    device_link(name = p + "duplicate", deps = [p + "caller", p + "callee", p + "second_callee"])
    device_link(name = p + "narrowed", deps = [p + "caller", p + "narrow_callee"])
