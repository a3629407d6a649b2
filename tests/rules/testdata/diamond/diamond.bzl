"""A diamond of RDC libraries below plain C++, and each way of making a program from it."""

load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_cc//cc:cc_test.bzl", "cc_test")
load("@rules_offload//rules:defs.bzl", "device_link", "offload_binary", "offload_check_test", "offload_library", "offload_test")

def diamond(name):
    """Declares the targets for the language `name`."""
    p = name + "_"

    def library(library_name, **kwargs):
        offload_library(name = p + library_name, language = name, rdc = True, **kwargs)

    library("api", hdrs = ["api.h"], deps = ["//gpu"])
    library("base", srcs = ["one/base.cu", "two/base.cu"], deps = [p + "api"])
    library("left", srcs = ["left.cu"], deps = [p + "base"])
    library("right", srcs = ["right.cu"], deps = [p + "base"])
    library("top", srcs = ["top.cu", "host_only.cu"], deps = [p + "left"], implementation_deps = [p + "right"])
    cc_library(name = p + "group", deps = [p + "top"])
    cc_library(name = p + "middle", srcs = ["middle.cc"], implementation_deps = [p + "group"])
    cc_library(name = p + "main", srcs = ["main.cc"], deps = [p + "middle"])

    offload_binary(name = name, srcs = ["main.cc"], deps = [p + "middle"], linkopts = ["-Wl,--gc-sections"])
    offload_test(name = p + "test", srcs = ["main.cc"], deps = [p + "middle"])
    offload_test(name = p + "archives_test", deps = [p + "base", p + "main", p + "left"], linkstatic = True, features = ["-supports_start_end_lib"])
    device_link(name = p + "link", deps = [p + "middle"])
    cc_test(name = p + "plain_test", srcs = ["main.cc"], deps = [p + "link"])
    offload_test(name = p + "linked_already_test", srcs = ["main.cc"], deps = [p + "link", p + "middle"])
    offload_check_test(name = p + "check", deps = [name, p + "middle", p + "plain_test"])

    cc_binary(name = p + "unlinked", srcs = ["main.cc"], deps = [p + "middle"], tags = ["manual"])
    device_link(name = p + "left_link", deps = [p + "left"], tags = ["manual"])
    cc_binary(name = p + "plain_over_two_links", srcs = ["main.cc"], deps = [p + "left_link", p + "link"], tags = ["manual"])
