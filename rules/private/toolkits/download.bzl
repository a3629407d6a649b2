"""Downloads locked packages and unpacks them."""

_LOCK_FORMAT = 1

_CONDA_CLIENTS = ["micromamba", "mamba", "conda"]
_CONDA_CHANNEL = "conda-forge"

# Every Debian mirror serves one pool for all of its suites, so any of these leads to the package.
_DEBIAN_SUITES = ["bullseye", "bookworm", "trixie", "forky", "duke", "sid", "oldstable", "stable", "testing", "unstable"]
_APT_HELPER = "/usr/lib/apt/apt-helper"

_MIRROR_VARIABLES = {
    "conda": "RULES_OFFLOAD_CONDA_MIRROR",
    "debian": "RULES_OFFLOAD_DEBIAN_MIRROR",
}

# Unlike Debian's mirrors, its snapshot service never drops a package. It serves the archive as it was at any time.
_PUBLIC_DEBIAN = "https://snapshot.debian.org/archive/{archive}/{time}/"
_PUBLIC_CONDA = "https://prefix.dev/conda-forge/"

_SCRATCH = "download"

def read_lock(rctx, lock):
    """Reads a lock file.

    Args:
      rctx: the repository context.
      lock: the file's label.

    Returns:
      A dict from a package's `alias`, or else its name, to its entry.
    """
    content = json.decode(rctx.read(lock))
    if content.get("format") != _LOCK_FORMAT:
        fail("{} has format {}, and this rules_offload reads format {}. Upgrade rules_offload.".format(lock, content.get("format"), _LOCK_FORMAT))
    return {package.get("alias", package["name"]): package for package in content["packages"]}

def _through_conda(rctx, package):
    clients = [client for client in [rctx.which(name) for name in _CONDA_CLIENTS] if client]
    if not clients:
        return None
    cache = rctx.path(_SCRATCH + "/conda")
    environment = {"CONDA_CHANNELS": _CONDA_CHANNEL, "CONDA_PKGS_DIRS": str(cache)}
    info = rctx.execute([clients[0], "info", "--json"], environment = environment)
    if info.return_code:
        return struct(file = None, error = info.stderr)
    channels = [url.rpartition("/")[0] for url in json.decode(info.stdout)["channels"] if _CONDA_CHANNEL in url]
    if not channels:
        return struct(file = None, error = "{} lists no {} channel".format(clients[0], _CONDA_CHANNEL))

    # An explicit list bypasses the solver, so a lock keeps working while the channel's metadata moves.
    rctx.file(_SCRATCH + "/explicit.txt", "@EXPLICIT\n{}/{}\n".format(channels[0], package["path"]))
    result = rctx.execute(
        [clients[0], "create", "--yes", "--quiet", "--download-only", "--prefix", rctx.path(_SCRATCH + "/prefix"), "--file", _SCRATCH + "/explicit.txt"],
        environment = environment,
        timeout = 3600,
    )
    found = rctx.execute(["find", cache, "-name", package["path"].rpartition("/")[2], "-type", "f"]).stdout.splitlines()
    return struct(file = found[0] if found and not result.return_code else None, error = result.stderr)

def _through_apt(rctx, package):
    apt = rctx.which("apt-get")
    if not apt:
        return None
    sources = rctx.execute([apt, "indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"]).stdout
    mirrors = {uri: None for suite, _, uri in [line.partition(" ") for line in sources.splitlines()] if suite in _DEBIAN_SUITES}
    result = None
    file = str(rctx.path(_SCRATCH + "/apt.deb"))
    rctx.file(_SCRATCH + "/.keep")
    for mirror in mirrors:
        result = rctx.execute([_APT_HELPER, "-o", "APT::Sandbox::User=root", "download-file", mirror + package["path"], file], timeout = 3600)
        if not result.return_code:
            return struct(file = file, error = "")
    return struct(file = None, error = result.stderr) if result else None

def _public_url(package):
    """Returns an address that keeps a package for good, or None."""
    if package["source"] == "conda":
        return _PUBLIC_CONDA + package["path"]
    if "snapshot" not in package:
        return None
    archive = "debian-security" if package["suite"].endswith("-security") else "debian"
    return _PUBLIC_DEBIAN.format(archive = archive, time = package["snapshot"]) + package["path"]

def _download(rctx, package, output):
    """Puts a package at `output`, from the first that has it: Bazel's repository cache, the user's mirror, the machine's client, a public archive."""
    source, sha256 = package["source"], package["sha256"]
    what = "{} {}, locked in {}".format(package["name"], package["version"], rctx.attr.lock)
    mirror = rctx.attr.mirrors.get(source) or rctx.getenv(_MIRROR_VARIABLES[source])
    if rctx.download(url = [], output = output, sha256 = sha256, allow_fail = True).success:
        return

    cure = "Try another mirror."
    tried = []
    if mirror:
        tried.append(mirror.rstrip("/") + "/" + package["path"])
        if _fetch(rctx, tried[-1], sha256, output, what, cure):
            return
    result = (_through_conda if source == "conda" else _through_apt)(rctx, package)
    if result and result.file and _fetch(rctx, "file://" + result.file, sha256, output, what, cure):
        return
    if result:
        tried.append("this machine's client, which says: " + result.error.strip())
    if _public_url(package):
        tried.append(_public_url(package))
        if _fetch(rctx, tried[-1], sha256, output, what, cure):
            return

    # Bazel looks in --distdir by the last part of an address, and only if --downloader_config leaves that address.
    if rctx.download(url = "file://{}".format(rctx.path("absent/" + package["path"])), output = output, sha256 = sha256, allow_fail = True).success:
        return
    fail("\n".join(["cannot download {}.".format(what)] + ["  It is not to be had from " + place for place in tried] + [
        "Do one of these:",
        "  - give a mirror: offload.mirror({} = URL) in MODULE.bazel, or --repo_env={}=URL".format(source, _MIRROR_VARIABLES[source]),
        "  - put {} in a folder, and name that with --distdir".format(package["path"].rpartition("/")[2]),
        "  - use an installed toolkit: offload.{}(path = ...) in MODULE.bazel".format(rctx.attr.toolkit),
    ]))

def _fetch(rctx, url, sha256, output, what, cure):
    """Reports whether an address has a file. One with another sum is an error."""
    if rctx.download(url = url, output = output, sha256 = sha256, allow_fail = True).success:
        return True

    # Bazel does not say why a download failed. A second try without the sum tells the two causes apart.
    unchecked = rctx.download(url = url, output = output, allow_fail = True)
    if unchecked.success and unchecked.sha256 != sha256:
        fail("wrong checksum for {}:\n  expected  {}\n  got       {}\nThe file at {} is damaged, or is another file. {}".format(what, sha256, unchecked.sha256, url, cure))
    return unchecked.success

def download_checked(rctx, url, sha256, output, what, cure):
    """Downloads a file through Bazel's repository cache, or fails in the user's terms.

    Args:
      rctx: the repository context.
      url: where the file is.
      sha256: its expected sum.
      output: where to put it.
      what: what the file is, for errors.
      cure: the sentence that ends an error.
    """
    if not _fetch(rctx, url, sha256, output, what, cure):
        fail("cannot download {} from {}. Check the address. {}".format(what, url, cure))

def unpack(rctx, archive, output):
    """Unpacks a conda package, a Debian package or an ordinary archive, and deletes it.

    Args:
      rctx: the repository context.
      archive: the file's path in the repository. Its suffix tells its kind.
      output: the folder to unpack into.
    """
    payload = {"conda": "pkg-", "deb": "data.tar"}.get(archive.rpartition(".")[2])
    if not payload:
        rctx.extract(archive, output)
        rctx.delete(archive)
        return
    outer = archive
    if archive.endswith(".conda"):
        outer = archive + ".zip"
        rctx.symlink(archive, outer)
    rctx.extract(outer, archive + ".parts")
    for part in rctx.path(archive + ".parts").readdir(watch = "no"):
        if part.basename.startswith(payload):
            rctx.extract(part, output)
    for scratch in [outer, archive, archive + ".parts"]:
        rctx.delete(scratch)

def install_packages(rctx, packages, output):
    """Downloads and unpacks lock file entries.

    Args:
      rctx: the repository context, of a rule with TOOLKIT_ATTRS.
      packages: the entries.
      output: the folder to unpack into.
    """
    for index, package in enumerate(packages):
        rctx.report_progress("{} {} ({} of {})".format(package["name"], package["version"], index + 1, len(packages)))
        archive = _SCRATCH + "/" + package["path"].rpartition("/")[2]
        _download(rctx, package, archive)
        unpack(rctx, archive, output)
        rctx.delete(_SCRATCH)
