"""The options that give the device half the host's types. Loads nothing, for the sake of its Go tests."""

_CHAR_IS_SIGNED = {"-fno-signed-char": False, "-fno-unsigned-char": True, "-fsigned-char": True, "-funsigned-char": False}

def nvcc_types(cpu, flags):
    """Tells nvcc's front end what the host compiler's options mean. nvcc asks that compiler, but without its options.

    Args:
      cpu: the processor that the program runs on.
      flags: the host compiler's options.

    Returns:
      A list of options for nvcc.
    """
    asked = [_CHAR_IS_SIGNED[flag] for flag in flags if flag in _CHAR_IS_SIGNED] or ([False] if cpu == "aarch64" else [])
    options = ["--signed_chars" if signed else "--unsigned_chars" for signed in asked[-1:]]
    options += ["--unsigned_wchar_t", "--arm_cross_compiler"] if cpu == "aarch64" else []
    return [word for option in options for word in ["-Xcudafe", option]]

def clang_types(cpu):
    """Returns what goes before the user's options in each of clang's passes. OpenMP's GPUs would have a signed `char`."""
    return ["-funsigned-char"] if cpu == "aarch64" else []

def clang_long_double(cpu, features):
    """Returns the options of clang's device pass over CUDA or HIP, which would give `long double` 8 bytes, and so move the members after it."""
    return ["-Xclang", "-mlong-double-128"] if cpu == "aarch64" and "offload_long_double_is_double" not in features else []

def gcc_installation(include_folders):
    """Points clang at a GCC that it would not find, such as a cross compiler outside /usr.

    Args:
      include_folders: the C++ toolchain's built-in ones. GCC's own is lib/gcc/TRIPLE/VERSION/include.

    Returns:
      A list of options for clang.
    """
    for folder in include_folders:
        parts = folder.rstrip("/").split("/")
        if len(parts) > 4 and parts[-1] == "include" and parts[-4] in ["gcc", "gcc-cross"]:
            return ["--gcc-install-dir=" + "/".join(parts[:-1])]
    return []
