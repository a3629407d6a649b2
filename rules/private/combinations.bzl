"""Lists and names the combinations of some parameters. Loads nothing, for the sake of its Go tests."""

_PLAIN = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

# A compile escapes the name and adds to it, and the result must still be a file's name.
_LONGEST = 80

def _name(values):
    """Spells the values, so that a new value renames no other combination. A hash makes up for what is left out."""
    name = "-".join(["".join([c if c in _PLAIN else "_" for c in value.elems()]) for value in values])
    if name and len(name) <= _LONGEST and not "".join(values).strip(_PLAIN):
        return name
    return "%s.%x" % (name[:_LONGEST], hash(repr(values)) & 0xffffffff)

def combinations(parameters):
    """Takes one value of each parameter in every way.

    Args:
      parameters: a dict from a name to a list of strings.

    Returns:
      A pair: a dict from a file's stem to a dict of values and "", or None and the reason.
    """
    if not parameters:
        return None, "there must be at least one"
    chosen = [{}]
    for name in sorted(parameters):
        values = parameters[name]
        if not name or name.strip(_PLAIN):
            return None, "{} cannot be written between two @. Use letters, digits and underscores".format(repr(name))
        if not values or len({value: None for value in values}) != len(values):
            return None, "{} needs at least one value, and each only once".format(name)
        chosen = [earlier | {name: value} for earlier in chosen for value in values]
    named = {}
    for values in chosen:
        other = named.setdefault(_name(values.values()), values)
        if other != values:
            return None, "{} and {} come to the same file name. Spell a value differently".format(other, values)
    return named, ""
