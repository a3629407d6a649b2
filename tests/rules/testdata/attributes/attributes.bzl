"""The attributes of `cc_library` and `cc_test`, checked by the compiler in both halves and by the test."""

load("@rules_offload//rules:defs.bzl", "offload_library", "offload_test")

def attributes(name):
    """Declares the targets for the language `name`."""
    offload_library(name = name + "_hidden", language = name, defines = ["HIDDEN"])
    offload_library(
        name = name + "_library",
        language = name,
        hdrs = ["include/twice.h", "include/twice.inl"],
        strip_include_prefix = "include",
        include_prefix = "maths",
        includes = ["generated"],
        textual_hdrs = ["body.cu", "generated/made.h"],
        defines = ["EXPORTED=3", "PAIR=1,2"],
        local_defines = ["LOCAL"],
        implementation_deps = [name + "_hidden"],
        data = ["input.txt"],
        linkopts = ["-Wl,--defsym=from_linkopts=main"],
    )
    offload_test(
        name = name + "_test",
        language = name,
        srcs = ["test.cu", "private.cuh"],
        additional_compiler_inputs = ["forced.h"],
        copts = ["-include $(location forced.h)", "-Wall -Wextra -Werror -pedantic", "-fvisibility=hidden", "-UNDEBUG"],
        local_defines = ["""TEXT='"a, $$HOME `b` \\\\ ; c"'""", "RENAMED=1"],
        host_copts = ["-DHOST_HALF"],
        args = ["$(rootpath argument.txt)"],
        data = ["argument.txt"],
        env = {"FROM_ENV": "yes"},
        deps = [name + "_library"],
    )
