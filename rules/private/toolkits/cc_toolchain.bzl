"""Makes a C++ toolchain of the LLVM toolkit and the sysroot, which reads no compiler or header of the machine."""

load("@rules_cc//cc:action_names.bzl", "ACTION_NAME_GROUPS")
load("@rules_cc//cc:cc_toolchain_config_lib.bzl", "env_entry", "env_set", "feature", "flag_group", "flag_set", "tool_path")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/toolchains:cc_toolchain.bzl", "cc_toolchain")

# From Bazel's name for a tool to LLVM's.
CC_TOOLS = {
    "ar": "llvm-ar",
    "cpp": "clang",
    "dwp": "llvm-dwp",
    "gcc": "clang",
    "ld": "ld.lld",
    "nm": "llvm-nm",
    "objcopy": "llvm-objcopy",
    "objdump": "llvm-objdump",
    "strip": "llvm-strip",
}

PINNED_CC_ID = "rules_offload_llvm"

_COMPILE = ACTION_NAME_GROUPS.all_cc_compile_actions
_CXX = ACTION_NAME_GROUPS.all_cpp_compile_actions
_LINK = ACTION_NAME_GROUPS.all_cc_link_actions

def _flags(actions, flags):
    return flag_set(actions = actions, flag_groups = [flag_group(flags = flags)])

def _features(triple, llvm, sysroot, cxx_folders):
    driver = ["--target=" + triple, "--no-default-config", "-no-canonical-prefixes"]

    # With these, an output depends on neither the folder nor the time of the build.
    reproducible = ["-ffile-compilation-dir=.", "-Wno-builtin-macro-redefined"] + ["-D__{}__=\"redacted\"".format(name) for name in ["DATE", "TIME", "TIMESTAMP"]]
    return [
        feature(name = "default_compile_flags", enabled = True, flag_sets = [
            _flags(_COMPILE, driver + reproducible + ["-Wall", "-fstack-protector", "-fno-omit-frame-pointer"]),
            _flags(_CXX, ["-std=c++17"] + [word for folder in cxx_folders for word in ["-stdlib++-isystem", folder]]),
        ]),
        feature(name = "default_link_flags", enabled = True, flag_sets = [
            _flags(_LINK, ["--driver-mode=g++"] + driver + ["-fuse-ld=lld", "--ld-path={}/bin/ld.lld".format(llvm), "-Wl,-z,relro,-z,now,--build-id=sha1"]),
            _flags(_LINK, ["-B{}/gcc".format(sysroot), "-L{}/gcc".format(sysroot)]),

            # From glibc 2.34 these are part of libc, so code that was written there does not ask for them.
            _flags(_LINK, ["-Wl,--push-state,--as-needed", "-ldl", "-lpthread", "-lrt", "-Wl,--pop-state"]),

            # A prebuilt shared library may use a newer glibc than the sysroot's, which the loader then supplies.
            _flags(_LINK, ["-Wl,--allow-shlib-undefined"]),
        ]),
        feature(name = "dbg", flag_sets = [_flags(_COMPILE, ["-g"])]),
        feature(name = "opt", flag_sets = [
            _flags(_COMPILE, ["-O2", "-DNDEBUG", "-ffunction-sections", "-fdata-sections"]),
            _flags(_LINK, ["-Wl,--gc-sections"]),
        ]),

        # nvcc refuses a clang that is newer than itself.
        feature(name = "nvcc_allow_unsupported_compiler", enabled = True, env_sets = [
            env_set(actions = _CXX, env_entries = [env_entry(key = "NVCC_PREPEND_FLAGS", value = "-allow-unsupported-compiler")]),
        ]),

        # There is no supports_dynamic_linker: each library's shared object would hold its own libstdc++.
        feature(name = "supports_pic", enabled = True),
        feature(name = "supports_start_end_lib", enabled = True),
    ]

def _config_impl(ctx):
    llvm, sysroot = ctx.label.workspace_root, ctx.attr.sysroot.label.workspace_root
    triple = ctx.attr.cpu + "-unknown-linux-gnu"
    cxx_folders = ["{}/usr/include/c++/{}".format(sysroot, name) for name in ["common", "target", "common/backward"]]
    folders = cxx_folders + ["{}/{}".format(llvm, ctx.attr.builtin_headers), sysroot + "/usr/include"]
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx,
        abi_libc_version = "glibc",
        abi_version = "gnu",
        builtin_sysroot = sysroot,
        compiler = "clang",
        cxx_builtin_include_directories = ["%workspace%/" + folder for folder in folders],
        features = _features(triple, llvm, sysroot, cxx_folders),
        host_system_name = "x86_64-unknown-linux-gnu",
        target_cpu = "k8" if ctx.attr.cpu == "x86_64" else ctx.attr.cpu,
        target_libc = "glibc",
        target_system_name = triple,
        tool_paths = [tool_path(name = name, path = "bin/" + tool) for name, tool in CC_TOOLS.items()],
        toolchain_identifier = PINNED_CC_ID,
    )

_config = rule(
    implementation = _config_impl,
    attrs = {
        "builtin_headers": attr.string(doc = "The folder of clang's own headers, in this repository."),
        "cpu": attr.string(doc = "The processor that it builds for."),
        "sysroot": attr.label(doc = "Any target of the sysroot's repository."),
    },
)

def llvm_cc_toolchain(name, cpu, sysroot, builtin_headers, shared_libraries):
    """Declares the toolchain. Bazel looks for tools below its package, so this is called in LLVM's repository.

    Args:
      name: the `cc_toolchain`.
      cpu: the processor that it builds for.
      sysroot: the name of that processor's sysroot repository.
      builtin_headers: the folder of clang's own headers.
      shared_libraries: what the tools load when they start.
    """
    headers, libraries = ["@{}//:{}".format(sysroot, files) for files in ["headers", "libraries"]]
    groups = {
        "ar_files": ["bin/llvm-ar"],
        "compiler_files": ["bin/clang", headers] + native.glob([builtin_headers + "/**"]),
        "dwp_files": ["bin/llvm-dwp"],
        "linker_files": ["bin/clang", "bin/ld.lld", libraries],
        "objcopy_files": ["bin/llvm-objcopy"],
        "strip_files": ["bin/llvm-strip"],
    }
    groups["all_files"] = [name + "." + group for group in groups] + ["bin/llvm-nm", "bin/llvm-objdump"]
    for group, files in groups.items():
        native.filegroup(name = name + "." + group, srcs = files + shared_libraries)
    _config(name = name + ".config", builtin_headers = builtin_headers, cpu = cpu, sysroot = headers)
    cc_toolchain(
        name = name,
        as_files = name + ".compiler_files",
        supports_param_files = True,
        toolchain_config = name + ".config",
        **{group: name + "." + group for group in groups}
    )
