"""Arranges a toolkit's files, by symbolic links, in one layout whatever their origin."""

load(":origin.bzl", "children", "describe", "toolkit_cpu")

def find(roots, candidates):
    """Finds the first of several relative paths that exists under one of the roots.

    Args:
      roots: a list of `path`.
      candidates: relative paths, the preferred one first.

    Returns:
      A `path`, or None.
    """
    for candidate in candidates:
        for root in roots:
            if root.get_child(candidate).exists:
                return root.get_child(candidate)
    return None

def require(rctx, roots, candidates, archive = ""):
    """As `find`, but a toolkit that lacks the file is an error.

    Args:
      rctx: the repository context.
      roots: a list of `path`.
      candidates: relative paths, the preferred one first.
      archive: which of the vendor's archives holds the file.

    Returns:
      A `path`.
    """
    found = find(roots, candidates)
    if not found and archive and rctx.attr.archives:
        fail("{} has no {}. Add the vendor's archive {}.".format(describe(rctx), candidates[0], archive))
    if not found:
        fail("{0} has no {1}. Name the top folder of a complete toolkit, or remove offload.{2} to use the pinned one.".format(describe(rctx), candidates[0], rctx.attr.toolkit))
    return found

def link_folders(rctx, roots, folders, output):
    """Fills one folder with links to the entries of several. The first entry of a name wins.

    Args:
      rctx: the repository context.
      roots: a list of `path`.
      folders: the folders to read under each root.
      output: the folder to fill.
    """
    entries = {}
    for folder in folders:
        for root in roots:
            for entry in children(rctx, root.get_child(folder)):
                entries.setdefault(entry.basename, []).append(entry)
    for name, found in entries.items():
        parts = {entry.realpath: None for entry in found if entry.is_dir}.keys()
        if len(parts) > 1:
            # Archives share folders such as include/hip, one level deep.
            for part_name, entry in {entry.basename: entry for part in reversed(parts) for entry in children(rctx, part)}.items():
                rctx.symlink(entry, "{}/{}/{}".format(output, name, part_name))
        elif found[0].exists:
            rctx.symlink(found[0], output + "/" + name)

def link_headers_and_libraries(rctx, roots):
    """Makes include/ and lib/ from the places where NVIDIA, AMD, conda-forge and Debian keep them.

    Args:
      rctx: the repository context.
      roots: a list of `path`.
    """
    target = "targets/{}-linux".format("sbsa" if toolkit_cpu(rctx) == "aarch64" else "x86_64")
    includes = [target + "/include", "include"]
    link_folders(rctx, roots, includes + [folder + "/cccl" for folder in includes] + ["extras/CUPTI/include"], "include")
    debian = ["lib/{}-linux-gnu".format(toolkit_cpu(rctx))] if rctx.attr.lock else []
    link_folders(rctx, roots, [target + "/lib", "lib64", "lib", "extras/CUPTI/lib64"] + debian, "lib")

def defined_number(text, name):
    """Reads the number after `name` in `#define NAME 1` or `NAME=1`.

    Args:
      text: a file's content.
      name: the macro or variable.

    Returns:
      An int, or None.
    """
    for line in text.splitlines():
        if name in line:
            words = [word for word in line.replace("=", " ").replace("\t", " ").split(" ") if word]
            if words[-2:-1] == [name] and words[-1].isdigit():
                return int(words[-1])
    return None
