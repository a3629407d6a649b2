"""Reads what an MPI compiler wrapper prints, and what MPI's headers include."""

_TAKES_A_WORD = ["-I", "-isystem", "-L", "-l", "-rpath", "--rpath"]

def _words(text):
    """Splits at white space outside quotes, and takes the words of `-Wl,` and `-Xlinker` as any others."""
    words, quote = [""], ""
    for letter in text.elems():
        if letter in "\"'" and quote in ["", letter]:
            quote = "" if quote else letter
        elif letter in " \t\r\n" and not quote:
            words.append("")
        else:
            words[-1] += letter
    return [part for word in words for part in (word.split(",")[1:] if word.startswith("-Wl,") else [word]) if part not in ["", "-Xlinker"]]

def parse_wrapper_options(text, prefixes = [""]):
    """Picks out of a wrapper's command line what finds and links MPI. The rest was meant for the wrapper's own compiler.

    Args:
      text: the command line.
      prefixes: how the names of the libraries to keep begin.

    Returns:
      A struct of lists: the `includes`, library `folders` and `run_paths`, the `libraries` as names after -l or as paths, and other `linkopts`.
    """
    found = {option: [] for option in _TAKES_A_WORD}
    words, waiting = _words(text), None
    for word in words:
        options = [option for option in _TAKES_A_WORD if word.startswith(option) and not word.startswith(option + "-link")]
        if waiting:
            found[waiting].append(word)
            waiting = None
        elif word in _TAKES_A_WORD:
            waiting = word
        elif options:
            found[options[0]].append(word[len(options[0]):].removeprefix("="))
        elif word.startswith("/") and word.rpartition(".")[2] in ["a", "so"]:
            found["-l"].append(word)
    return struct(
        folders = found["-L"],
        includes = found["-I"] + found["-isystem"],
        libraries = {name: None for name in found["-l"] if any([name.startswith(prefix) for prefix in prefixes])}.keys(),
        linkopts = ["-pthread"] if "-pthread" in words else [],
        run_paths = found["-rpath"] + found["--rpath"],
    )

def included_names(name, text):
    """Lists the headers that one may include, under any condition.

    Args:
      name: the header's path below its include folder.
      text: its content.

    Returns:
      Paths below an include folder.
    """
    folder, found = name.rpartition("/")[0], []
    for line in text.splitlines():
        directive = line.strip().removeprefix("#").strip()
        if not line.strip().startswith("#") or not directive.startswith("include"):
            continue
        spelling = directive.removeprefix("include").strip()
        path = spelling[1:].partition("\"" if spelling.startswith("\"") else ">")[0]

        # In angle brackets MPI names the C library's headers, which may share its folder.
        if ".." not in path.split("/") and (spelling.startswith("\"") or spelling.startswith("<") and "mpi" in path):
            found += [path] + ([folder + "/" + path] if folder else [])
    return found
