"""The table of vendor libraries, which are data and so unknown to Stardoc."""

load("//rules/private/toolkits/catalogue:catalogue.bzl", "LIBRARIES")  # buildifier: disable=bzl-visibility

def _row(name, library):
    labels = "`:{}`".format(name)
    if library["static"]:
        labels += ", `:{}_static`".format(name)
    if library["neutral_name"]:
        labels += ", or `:{}` in an offload rule".format(library["neutral_name"])
    return "| {} | {} | `{}` |".format(labels, library["toolkit"], library["headers"][0])

LIBRARY_TABLE = "\n".join(["| Labels | Toolkit | Main header |", "|---|---|---|"] + [_row(name, LIBRARIES[name]) for name in sorted(LIBRARIES)])
