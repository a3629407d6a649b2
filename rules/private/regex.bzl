"""Matches the regular expressions of Bazel's filters, since Starlark has none. Loads nothing, for the sake of its Go tests.

A pattern becomes a position automaton: a list of its atoms, each with those that may follow it. An atom is a tuple of
whether it is negated and of its ranges of characters. The ends of the text are two further characters.
"""

_START, _END = "start", "end"
_CLASSES = {"d": ["09"], "s": ["  ", "\t\r"], "w": ["09", "AZ", "__", "az"]}
_EMPTY = struct(optional = True, first = [], last = [])

def _escape(character):
    """Returns the atom for what follows a backslash, or None."""
    if character.lower() in _CLASSES:
        return (character.isupper(), _CLASSES[character.lower()])
    return (False, [character * 2]) if character and not character.isalnum() else None

def _bracket(pattern, at):
    """Reads a class from after its bracket. Returns the atom or None, and where the class ends."""
    negated = pattern[at:at + 1] == "^"
    at += 1 if negated else 0
    ranges = []
    for _ in range(len(pattern)):
        character, after = pattern[at:at + 1], pattern[at + 1:at + 3]
        if character == "]" and ranges:
            return (negated, ranges), at + 1
        if character == "\\":
            atom = _escape(after[:1])
            if not atom or atom[0]:
                break
            ranges, at = ranges + atom[1], at + 2
        elif character in ["", "["] or after == "-\\" or character + after[:1] == "&&":
            break
        elif after[:1] == "-" and after[1:] not in ["", "]"]:
            ranges, at = ranges + [character + after[1]], at + 3
        else:
            ranges, at = ranges + [character * 2], at + 1
    return None, at

def _tokens(pattern):
    """Splits a pattern into atoms and the strings of operators. Returns None for syntax that is not known."""
    tokens, next = [], 0
    for at, character in enumerate(pattern.elems()):
        if at < next:
            continue
        if character == "\\":
            token, next = _escape(pattern[at + 1:at + 2]), at + 2
        elif character == "[":
            token, next = _bracket(pattern, at + 1)
        elif pattern[at:at + 2] == "(?":
            token, next = "(" if pattern[at:at + 3] == "(?:" else None, at + 3
        elif character == "?" and tokens and tokens[-1] in ["*", "+", "?"]:
            continue  # a reluctant repetition matches the same texts
        elif character in "()|*+?":
            token = character
        else:
            token = {"$": (False, _END), ".": (True, []), "^": (False, _START), "{": None}.get(character, (False, [character * 2]))
        if not token:
            return None
        tokens.append(token)
    return tokens

def _link(follow, before, after):
    for position in before.last:
        follow[position].extend(after.first)

def _sequence(follow, parts):
    whole = _EMPTY
    for part in parts:
        _link(follow, whole, part)
        whole = struct(
            optional = whole.optional and part.optional,
            first = whole.first + (part.first if whole.optional else []),
            last = part.last + (whole.last if part.optional else []),
        )
    return whole

def _choice(follow, branches):
    parts = [_sequence(follow, branch) for branch in branches]
    return struct(
        optional = any([part.optional for part in parts]),
        first = [position for part in parts for position in part.first],
        last = [position for part in parts for position in part.last],
    )

def compile_regex(pattern):
    """Reads a pattern in Java's syntax.

    Args:
      pattern: may hold classes, groups, `.`, `|`, `*`, `+`, `?`, `^` and `$`.

    Returns:
      A value for `regex_finds`, or None if the pattern has other syntax, such as `{2}` or `(?!x)`.
    """
    tokens = _tokens(pattern)
    if tokens == None:
        return None

    # Each open group is a list of branches, and each branch a list of parts.
    atoms, follow, groups = [], [], [[[]]]
    for token in tokens:
        branch = groups[-1][-1]
        if token == "(":
            groups.append([[]])
        elif token == "|":
            groups[-1].append([])
        elif token == ")" and len(groups) > 1:
            closed = _choice(follow, groups.pop())
            groups[-1][-1].append(closed)
        elif token in ["*", "+", "?"] and branch:
            part = branch.pop()
            _link(follow, part, _EMPTY if token == "?" else part)
            branch.append(struct(optional = part.optional or token != "+", first = part.first, last = part.last))
        elif type(token) == "string":
            return None
        else:
            branch.append(struct(optional = False, first = [len(atoms)], last = [len(atoms)]))
            atoms.append(token)
            follow.append([])
    return struct(atoms = atoms, follow = follow, whole = _choice(follow, groups[0])) if len(groups) == 1 else None

def _takes(atom, character):
    negated, ranges = atom
    if character in [_START, _END] or ranges in [_START, _END]:
        return character == ranges
    return negated != any([pair[0] <= character and character <= pair[1] for pair in ranges])

def regex_finds(regex, text):
    """Tells whether a pattern matches anywhere in a text.

    Args:
      regex: the result of `compile_regex`.
      text: any string.

    Returns:
      A bool.
    """
    waiting = []
    for character in [_START] + list(text.elems()) + [_END]:
        reached = {position: None for position in waiting + regex.whole.first if _takes(regex.atoms[position], character)}
        if [position for position in regex.whole.last if position in reached]:
            return True
        waiting = [next for position in reached for next in regex.follow[position]]
    return regex.whole.optional
