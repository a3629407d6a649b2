"""A cross GCC as a user would describe it."""

load("@rules_cc//cc:action_names.bzl", "ACTION_NAME_GROUPS")
load("@rules_cc//cc:cc_toolchain_config_lib.bzl", "feature", "flag_group", "flag_set", "tool_path")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load(":machine.bzl", "INCLUDES", "PREFIX", "SYSROOT")

def _config_impl(ctx):
    libraries = flag_set(actions = ACTION_NAME_GROUPS.all_cc_link_actions, flag_groups = [flag_group(flags = ["-Wl,--no-as-needed", "-lstdc++", "-lm"])])
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx,
        builtin_sysroot = SYSROOT,
        compiler = "gcc",
        cxx_builtin_include_directories = INCLUDES,
        features = [feature(name = "default_link_flags", enabled = True, flag_sets = [libraries]), feature(name = "supports_pic", enabled = True)],
        target_cpu = "aarch64",
        target_libc = "glibc",
        target_system_name = "aarch64-linux-gnu",
        tool_paths = [tool_path(name = name, path = PREFIX + name) for name in ["ar", "cpp", "gcc", "ld", "nm", "objdump", "strip"]],
        toolchain_identifier = "cross_gcc",
    )

config = rule(implementation = _config_impl)
