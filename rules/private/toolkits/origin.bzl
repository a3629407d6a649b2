"""Where a toolkit's files come from: a lock file, the user's archives, NVIDIA's manifest or an installation."""

load("//rules/private/toolkits/catalogue:catalogue.bzl", "LIBRARIES")
load(":download.bzl", "download_checked", "install_packages", "read_lock", "unpack")
load(":manifest.bzl", "manifest_archives")

TOOLKIT_ATTRS = {
    "archives": attr.string_dict(doc = "Archives in the vendor's own layout, from URL to SHA-256."),
    "cpu": attr.string(doc = "The processor that its programs and libraries are for, if not this machine's."),
    "cross": attr.bool(doc = "Whether it holds only libraries, for programs on another processor than the toolkit's. What it lacks is then an error when used, and not when fetched, since a query fetches it too."),
    "jetson": attr.bool(doc = "Whether NVIDIA's files for aarch64 are to be those for Jetson, and not for servers."),
    "lock": attr.label(doc = "The lock file of a pinned version.", allow_single_file = [".json"]),
    "manifest": attr.string_dict(doc = "From the URL of NVIDIA's redistribution manifest to its SHA-256."),
    "mirrors": attr.string_dict(doc = "From a lock file's `source`, `conda` or `debian`, to the URL of a mirror."),
    "path": attr.string(doc = "An installation: absolute, or relative to the root workspace."),
    "own_tag": attr.bool(doc = "Whether `offload.aarch64` chose these files."),
    "toolkit": attr.string(doc = "The tag that chooses this toolkit, for errors.", mandatory = True),
}

_OWN_COPY = "Or import a copy of your own with library_import, and point the library's label in @rules_offload//rules/libs at it."

_FILES = "files"

# The folders that mark the top of a toolkit, as opposed to a folder wrapped around one.
_TOP_FOLDERS = ["bin", "include", "lib", "lib64", "nvvm", "share", "targets", "amdgcn"]

def machine_cpu(rctx):
    """Names this machine's processor. One that does not run Linux has others build for it, and those are taken for x86-64."""
    return "aarch64" if rctx.os.name == "linux" and rctx.os.arch == "aarch64" else "x86_64"

def toolkit_cpu(rctx):
    """Names the processor of the toolkit in a repository with TOOLKIT_ATTRS."""
    return rctx.attr.cpu or machine_cpu(rctx)

def children(rctx, folder):
    """Lists a folder in name order, and a missing folder as empty.

    Args:
      rctx: the repository context.
      folder: a `path`.

    Returns:
      A list of `path`.
    """
    if not folder.is_dir:
        return []
    return sorted(folder.readdir(watch = "auto" if rctx.attr.path else "no"), key = str)

def _unwrapped(rctx, folder):
    """Descends through the likes of NAME-archive/ and opt/rocm-6.4.3/ to the folders that hold bin/ or include/."""
    tops, pending = [], [folder]
    for _ in range(4):
        below = []
        for candidate in pending:
            folders = [child for child in children(rctx, candidate) if child.is_dir]
            if [child for child in folders if child.basename in _TOP_FOLDERS]:
                tops.append(candidate)
            else:
                below.extend(folders)
        pending = below
    return tops

def _tag(rctx):
    return "offload.aarch64" if rctx.attr.own_tag else "offload." + rctx.attr.toolkit

def _installation(rctx):
    path = rctx.attr.path
    root = rctx.path(path if path.startswith("/") else "{}/{}".format(rctx.workspace_root, path))
    rctx.watch(root)
    if not root.is_dir:
        fail("{} names no folder. Install the toolkit there, correct the path, or remove {} to use the pinned toolkit.".format(describe(rctx), _tag(rctx)))
    return [root]

def _archives(rctx, archives):
    roots = []
    for index, (url, sha256) in enumerate(archives.items()):
        archive = "download/" + url.partition("?")[0].rpartition("/")[2]
        download_checked(rctx, url, sha256, archive, "an archive of " + _tag(rctx), "Correct its entry in `archives`." if rctx.attr.archives else "The manifest names it.")
        unpack(rctx, archive, "{}/{}".format(_FILES, index))
        roots.extend(_unwrapped(rctx, rctx.path("{}/{}".format(_FILES, index))))
    return roots

def has_own_package(rctx, name):
    """Tells whether a lock file pins one of AMD's libraries in AMD's layout, as one package of the library's name, and not in Debian's."""
    return rctx.attr.toolkit == "rocm" and rctx.attr.lock and name in read_lock(rctx, rctx.attr.lock)

def _locked(rctx, names):
    locked = read_lock(rctx, rctx.attr.lock)
    if names == None:
        on_demand = {name: None for library in LIBRARIES.values() if library["toolkit"] == rctx.attr.toolkit for name in library["packages"] + library["static_packages"]}
        names = [name for name in locked if name not in on_demand and not (name in LIBRARIES and has_own_package(rctx, name))]
    missing = [name for name in names if name not in locked]
    if missing and rctx.attr.cross:
        return []
    if missing:
        fail("{} pins no package {}, so this library needs a toolkit that has it: offload.{}(path = ...) or (archives = ...). {}".format(rctx.attr.lock, missing[0], rctx.attr.toolkit, _OWN_COPY))
    install_packages(rctx, [locked[name] for name in names], _FILES)
    return [rctx.path(_FILES), rctx.path(_FILES + "/usr")]

def obtain(rctx, packages = None):
    """Gets a toolkit's files.

    Args:
      rctx: the repository context, of a rule with TOOLKIT_ATTRS.
      packages: the locked packages wanted. By default, all that no library fetches on demand.

    Returns:
      The folders that together hold the files, each laid out like the top of an installation.
    """
    if rctx.attr.path:
        return _installation(rctx)
    if rctx.attr.archives:
        return _archives(rctx, rctx.attr.archives)
    if rctx.attr.manifest:
        return _archives(rctx, manifest_archives(rctx, toolkit_cpu(rctx), packages))
    return _locked(rctx, packages) if rctx.attr.lock else []

def record_roots(rctx, roots):
    """Spells the result of `obtain` for a file at the top of the repository, which `bazel vendor` may move."""
    return [str(root).removeprefix(str(rctx.path(".")) + "/") for root in roots]

def recorded_roots(rctx, file, recorded):
    """Reads the result of `record_roots`, given the label of the file that held it."""
    return [rctx.path(root) if root.startswith("/") else rctx.path(file).dirname.get_child(root) for root in recorded]

def describe(rctx):
    """Names the toolkit as the user chose it.

    Args:
      rctx: the repository context, of a rule with TOOLKIT_ATTRS.

    Returns:
      A phrase for errors.
    """
    if rctx.attr.path:
        return "{}(path = \"{}\")".format(_tag(rctx), rctx.attr.path)
    if rctx.attr.archives:
        return _tag(rctx) + "(archives = ...)"
    if rctx.attr.manifest:
        return _tag(rctx) + "(manifest = ...)"
    return str(rctx.attr.lock or "this pinned version")

def lacks(rctx, file, note = ""):
    """Says that a toolkit lacks a library's file, and how to give it.

    Args:
      rctx: the repository context, of a rule with TOOLKIT_ATTRS.
      file: its place in an installation.
      note: what else is known of that file.

    Returns:
      The `missing` of a `vendor_library`.
    """
    cure = "Install that part of the toolkit"
    if rctx.attr.cross:
        file += " for " + toolkit_cpu(rctx)
        cure = "Name files that have it with offload.aarch64(toolkit = \"{}\", ...) in MODULE.bazel".format(rctx.attr.toolkit)
    return ". ".join([part for part in ["{} has no {}".format(describe(rctx), file), note, cure] if part])
