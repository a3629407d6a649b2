"""Device code in shared libraries."""

load("@rules_cc//cc:cc_shared_library.bzl", "cc_shared_library")
load("@rules_cc//cc:cc_test.bzl", "cc_test")
load("@rules_offload//rules:defs.bzl", "offload_check_test", "offload_library", "offload_shared_library", "offload_test")

def shared(name):
    """Declares the targets for the language `name`."""
    p = name + "_"
    middle = "//diamond:{}middle".format(p)
    for part in ["first", "second"]:
        offload_library(name = p + part, srcs = ["whole.cu"], language = name, local_defines = ["NAME=" + part], deps = ["//gpu"])
        cc_shared_library(name = p + part + "_so", deps = [p + part])
    both = {"deps": [p + "first", p + "second"], "srcs": ["both.cc"]}
    cc_test(name = p + "default_linking_test", **both)
    cc_test(name = p + "two_libraries_test", dynamic_deps = [p + "first_so", p + "second_so"], **both)

    plugin = {"deps": [middle], "srcs": ["plugin.cc"]}
    offload_shared_library(name = p + "plugin", shared_lib_name = p + "plugin.abi3.so", version_script = "plugin.lds", **plugin)
    offload_shared_library(name = p + "open", **plugin)
    offload_test(name = p + "plugin_test", srcs = ["host.cc"], deps = [p + "plugin.lib"], dynamic_deps = [p + "plugin"])
    offload_test(name = p + "own_copy_test", srcs = ["host.cc", p + "open"], deps = [middle])
    offload_check_test(name = p + "check", deps = [p + "plugin", p + "plugin_test", p + "first"])
