"""Reads nvcc's options and translates GCC's. Loads nothing, for the sake of its Go tests."""

_WORD = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
_STANDARDS = {"03": "03", "0x": "11", "11": "11", "14": "14", "17": "17", "1y": "14", "1z": "17", "20": "20", "2a": "20", "98": "03"}

# nvcc's generated code would not pass these.
_DROPPED = ["-pedantic", "-pedantic-errors", "-Wpedantic", "-Werror=pedantic", "-Wold-style-cast", "-Werror=old-style-cast"]

_OWNED_BY_THE_RULES = {
    name: cure
    for cure, names in {
        "choose architectures with --@rules_offload//rules:archs and only_archs": ["-arch", "--gpu-architecture", "-code", "--gpu-code", "-gencode", "--generate-code"],
        "choose the host compiler with the C++ toolchain": ["-ccbin", "--compiler-bindir"],
        "set --@rules_offload//rules:device_lto": ["-dlto", "--dlink-time-opt", "-lto", "--lto", "-ltoir", "--ltoir"],
        "set rdc = True": ["-rdc", "--relocatable-device-code", "-dc", "--device-c", "-dlink", "--device-link"],
        "use device_image": ["-ptx", "--ptx", "-cubin", "--cubin", "-fatbin", "--fatbin", "-optix-ir", "--optix-ir"],
        "use --@rules_offload//rules:compress": ["-Xfatbin", "-compress-mode", "--compress-mode"],
        "write the options out, so that those for ptxas can be forwarded": ["-optf", "--options-file"],
    }.items()
    for name in names
}

# From an option of nvcc that takes a value to the option of ptxas that gets it.
_PTXAS_VALUES = {
    "--Ofast-compile": "--Ofast-compile",
    "--device-stack-protector": "--device-stack-protector",
    "--fmad": "--fmad",
    "--jump-table-density": "--jump-table-density",
    "--maxrregcount": "--maxrregcount",
    "--split-compile": "--split-compile",
    "-Ofc": "--Ofast-compile",
    "-device-stack-protector": "--device-stack-protector",
    "-fmad": "--fmad",
    "-jtd": "--jump-table-density",
    "-maxrregcount": "--maxrregcount",
    "-split-compile": "--split-compile",
}
_PTXAS_SWITCHES = {
    "--disable-warnings": "--disable-warnings",
    "--extensible-whole-program": "--extensible-whole-program",
    "--resource-usage": "--verbose",
    "-ewp": "--extensible-whole-program",
    "-res-usage": "--verbose",
    "-w": "--disable-warnings",
}
_OTHER_VALUES = ["-Xptxas", "--ptxas-options", "-Werror", "--Werror", "-std", "--std", "-dopt", "--dopt", "-Xcompiler", "--compiler-options", "-Xcicc", "-Xcudafe"]

def _pairs(options):
    """Pairs each option with its value, whether `=` or a space stands between them."""
    pairs, waiting = [], None
    for option in options:
        name, equals, value = option.partition("=")
        if waiting:
            pairs.append((waiting, option))
            waiting = None
        elif not equals and (name in _PTXAS_VALUES or name in _OTHER_VALUES):
            waiting = name
        else:
            pairs.append((name, value))
    return pairs

def read_nvcc_options(options):
    """Finds what nvcc would have done with its options after the front end.

    Args:
      options: in nvcc's spelling.

    Returns:
      A struct of `error` (a string, empty if all is well), the `ptxas` options, `debug`, `line_info`, and `standard`.
    """
    ptxas, found = [], {}
    for name, value in _pairs(options):
        if name in _OWNED_BY_THE_RULES:
            return struct(error = "{} is not allowed: {}".format(name, _OWNED_BY_THE_RULES[name]))
        found[name.lstrip("-")] = value
        if name in ["-Xptxas", "--ptxas-options"]:
            ptxas.extend([word for word in value.replace(",", " ").split(" ") if word])
        elif name in _PTXAS_VALUES:
            ptxas.append("{}={}".format(_PTXAS_VALUES[name], value))
        elif name in _PTXAS_SWITCHES:
            ptxas.append(_PTXAS_SWITCHES[name])
        elif name in ["-Werror", "--Werror"] and "all-warnings" in value.split(","):
            ptxas.append("--warning-as-error")
    debug = "G" in found or "device-debug" in found
    return struct(
        error = "",
        ptxas = ptxas,
        debug = debug and "dopt" not in found,
        line_info = "dopt" in found if debug else "lineinfo" in found or "generate-line-info" in found,
        standard = found.get("std", ""),
    )

def device_arithmetic(flags, options):
    """Carries `-ffp-contract=off` over to the device half, which nvcc's host compiler never sees.

    Args:
      flags: in GCC's spelling.
      options: in nvcc's spelling. They outrank the flags.

    Returns:
      A list of further options for nvcc.
    """
    modes = [flag for flag in flags if flag.startswith("-ffp-contract=")]
    chosen = [name for name, _ in _pairs(options) if name in ["--fmad", "-fmad"]]
    return ["--fmad=false"] if modes[-1:] == ["-ffp-contract=off"] and not chosen else []

def is_plain_define(define, undefined):
    """Tells whether nvcc's own -D can take a macro.

    nvcc splits values at commas and puts them through a shell, and it gives every -D before any -U.

    Args:
      define: NAME or NAME=VALUE.
      undefined: the names that some -U gives.

    Returns:
      A bool.
    """
    return not define.strip(_WORD + "=.+-/") and define.partition("=")[0] not in undefined

def translate_flags(flags):
    """Sorts GCC-style flags into those that nvcc must see and those that it only hands to the host compiler.

    nvcc applies the second kind again when it compiles its own preprocessed output, where a forced
    include or a macro would act twice.

    Args:
      flags: in GCC's spelling.

    Returns:
      A struct of `direct` and `host` options, the `undefined` macros, and the C++ `standard` as nvcc spells it:
      empty if none is given, None if nvcc lacks it.
    """
    joined = []
    for flag in flags:
        if joined and joined[-1] in ["-D", "-U", "-include"]:
            joined[-1] += flag
        elif flag not in _DROPPED:
            joined.append(flag)
    undefined = tuple([flag[len("-U"):] for flag in joined if flag.startswith("-U")])
    direct, host, standard = [], [], ""
    for flag in joined:
        if flag.startswith("-D") and is_plain_define(flag[len("-D"):], undefined):
            direct.append(flag)
        elif flag.startswith("-include"):
            direct.extend(["-include", flag[len("-include"):]])
        else:
            host.append(flag)
        if flag.lstrip("-").startswith("std="):
            year = _STANDARDS.get(flag.partition("++")[2])
            standard = year and "c++" + year
    return struct(direct = direct, host = host, undefined = undefined, standard = standard)

def quote_for_gcc(word):
    """Escapes a word for a GCC response file."""
    for character in "\\ \t\n'\"".elems():
        word = word.replace(character, "\\" + character)
    return word
