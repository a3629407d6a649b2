"""Reads lists of architectures as PyTorch and CMake spell them. Loads nothing, for the sake of its Go tests.

The link wrapper has a reader of its own, and one table of cases tests both.
"""

_DIGITS = "0123456789"

# From the end of a word to the kinds of code that it asks for.
_PYTORCH = [("+PTX", ["sm_", "compute_"]), ("", ["sm_"])]
_CMAKE = [("-real", ["sm_"]), ("-virtual", ["compute_"]), ("", ["sm_", "compute_"])]

def _respell(word):
    ending, prefixes = [pair for pair in (_PYTORCH if "." in word else _CMAKE) if word.endswith(pair[0])][0]
    version = word[:len(word) - len(ending)]
    number = version[:-1] if version[-1:] in ["a", "f"] else version
    digits = number[:-2] + number[-1:] if number[-2:-1] == "." else number
    if digits.strip(_DIGITS) or len(digits) not in [2, 3] or digits[0] == "0":
        return [word]
    return [prefix + digits + version[len(number):] for prefix in prefixes]

def split_archs(text):
    """Splits a list at commas, semicolons and spaces, and gives `9.0a+PTX` or `80-real` the names of these rules.

    Args:
      text: the user's list.

    Returns:
      A list of strings. A word of any other shape is left for `parse_arch` to judge.
    """
    for separator in ",;\t\n".elems():
        text = text.replace(separator, " ")
    return [name for word in text.split(" ") if word for name in _respell(word)]
