"""Arranges a toolkit's files, by symbolic links, in one layout whatever their origin."""

load(":origin.bzl", "children", "describe", "toolkit_cpu")

_ELF_MAGIC = ["127", "69", "76", "70"]
_ELF_X86_64 = "62"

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

def is_for_x86(rctx, file):
    """Reads the machine at byte 18 of an ELF file, which Starlark could only read whole. Returns None for any other file."""
    header = [byte for byte in rctx.execute(["od", "-An", "-tu1", "-N19", file]).stdout.replace("\n", " ").split(" ") if byte]
    return header[18:] == [_ELF_X86_64] if header[:4] == _ELF_MAGIC else None

def _holds_x86_libraries(rctx, folder):
    """Judges by the first shared library."""
    for entry in children(rctx, folder):
        verdict = is_for_x86(rctx, entry) if ".so" in entry.basename else None
        if verdict != None:
            return verdict
    return False

def library_folders(rctx, roots, folders):
    """Lists the folders that may hold libraries for the repository's processor.

    Args:
      rctx: the repository context.
      roots: a list of `path`.
      folders: relative paths, the preferred one first.

    Returns:
      A list of `path`. An installation that can cross-compile holds both processors' libraries, so the other's are left out.
    """
    found = [root.get_child(folder) for folder in folders for root in roots]
    return [folder for folder in found if not (rctx.attr.cross and _holds_x86_libraries(rctx, folder))]

def link_headers_and_libraries(rctx, roots):
    """Makes include/ and lib/ from the places where NVIDIA, AMD, conda-forge and Debian keep them.

    Args:
      rctx: the repository context.
      roots: a list of `path`.
    """
    cpu = toolkit_cpu(rctx)

    # NVIDIA's name for Arm servers is sbsa, and for Jetson aarch64.
    targets = ["targets/{}-linux".format(name) for name in (["sbsa"] if cpu == "aarch64" and not rctx.attr.jetson else []) + [cpu]]
    targets = [target for target in targets if find(roots, [target])][:1]
    includes = [target + "/include" for target in targets] + ["include"]
    link_folders(rctx, roots, includes + [folder + "/cccl" for folder in includes] + ["extras/CUPTI/include"], "include")
    libraries = [target + "/lib" for target in targets] + ["lib/{}-linux-gnu".format(cpu), "lib64", "lib", "extras/CUPTI/lib64"]
    link_folders(rctx, library_folders(rctx, roots, libraries), ["."], "lib")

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
