"""Applies `--per_file_copt`, which Bazel shows to no rule, but does show to a transition."""

load("@bazel_skylib//rules:common_settings.bzl", "BuildSettingInfo")
load(":regex.bzl", "compile_regex", "regex_finds")

PerFileCoptInfo = provider(doc = "The values of `--per_file_copt`.", fields = {"entries": "A list of results of `parse_per_file_copt`."})

_OPTION = "//command_line_option:per_file_copt"
_COPY = "//rules/private/host:per_file_copt.values"

def _options(text):
    """Splits at commas. Bazel has by now lost the backslash that kept one in a value, so its neighbours must tell."""
    options = []
    for piece in [piece for piece in text.split(",") if piece.strip()]:
        last = options[-1] if options else ""
        if last in ["-Wa", "-Wl", "-Wp"] or (not piece.startswith("-") and ("=" in last or "," in last)):
            options[-1] += "," + piece
        else:
            options.append(piece)
    return options

def parse_per_file_copt(text):
    """Reads one value of the flag.

    Args:
      text: FILTER,-FILTER@OPTION,OPTION.

    Returns:
      A struct of the `wanted` and `unwanted` patterns and of the `options`, or None if a pattern cannot be read.
    """
    filters, _, options = text.partition("@")
    wanted, unwanted = [], []
    for piece in filters.replace("\\,", "\n").split(","):
        pattern = (piece[1:] if piece[:1] in ["+", "-"] else piece).replace("\n", ",")
        if pattern:
            (unwanted if piece.startswith("-") else wanted).append(compile_regex(pattern))
    return None if None in wanted + unwanted else struct(wanted = wanted, unwanted = unwanted, options = _options(options))

def _admits(entry, name):
    return not any([regex_finds(regex, name) for regex in entry.unwanted]) and (not entry.wanted or any([regex_finds(regex, name) for regex in entry.wanted]))

def per_file_options(entries, names):
    """Lists the options for one source.

    Args:
      entries: results of `parse_per_file_copt`.
      names: the source's label and its path. As in Bazel, it is enough that a filter admits one of them.

    Returns:
      A list of strings.
    """
    return [option for entry in entries if any([_admits(entry, name) for name in names]) for option in entry.options]

def _per_file_copt_impl(ctx):
    entries = {text: parse_per_file_copt(text) for text in ctx.attr.values[BuildSettingInfo].value}
    for text in [text for text, entry in entries.items() if not entry]:
        # buildifier: disable=print
        print("--per_file_copt={} does not apply to offload sources: write its filter with classes, groups and . | * + ? ^ $ alone.".format(text))
    return [PerFileCoptInfo(entries = [entries[text] for text in ctx.attr.values[BuildSettingInfo].value if entries[text]])]

def _copy_impl(settings, _):
    return {_COPY: [str(value) for value in settings[_OPTION]]}

per_file_copt = rule(
    implementation = _per_file_copt_impl,
    doc = "Gives `PerFileCoptInfo`.",
    attrs = {"values": attr.label(doc = "The setting to which the transition copies the flag.", providers = [BuildSettingInfo])},
    cfg = transition(implementation = _copy_impl, inputs = [_OPTION], outputs = [_COPY]),
    provides = [PerFileCoptInfo],
)
