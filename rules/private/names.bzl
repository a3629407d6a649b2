"""Turns labels and paths into symbols and file names. Loads nothing, for the sake of its Go tests."""

_SHORT_ESCAPES = [("_", "_u"), ("/", "_s"), (".", "_d"), (":", "_c"), ("@", "_a"), ("-", "_m"), ("+", "_p")]
_IDENTIFIER = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

def identifier(text):
    """Spells any text with the characters of a C identifier.

    Starlark's only hash has 32 bits, too few to keep a large program's sources apart, so the text
    is escaped instead: different texts never give one result.

    Args:
      text: any string.

    Returns:
      A string of letters, digits and underscores.
    """
    for character, escape in _SHORT_ESCAPES:
        text = text.replace(character, escape)
    if not text.strip(_IDENTIFIER):
        return text
    return "".join([character if character in _IDENTIFIER else "_x%x_" % hash(character) for character in text.elems()])

def file_name(arch_name):
    """Spells a GPU architecture without the colons that some tools read as separators."""
    return arch_name.replace(":", "_")

def user_label(label, name = ""):
    """Spells a label as its author would.

    Args:
      label: a `Label`.
      name: the name of the macro that made the target, if one did.

    Returns:
      A string.
    """

    # buildifier: disable=canonical-repository
    return "{}//{}:{}".format("@@" + label.repo_name if label.repo_name else "", label.package, name or label.name)
