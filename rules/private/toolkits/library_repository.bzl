"""One vendor library as a repository, so that it is fetched only when it is used."""

load("//rules/private/toolkits/catalogue:catalogue.bzl", "LIBRARIES")
load(":layout.bzl", "link_folders", "link_headers_and_libraries")
load(":library_targets.bzl", "BUILD_HEADER", "library_target")
load(":origin.bzl", "TOOLKIT_ATTRS", "has_own_package", "obtain", "recorded_roots")

def _library_repository_impl(rctx):
    roots = []
    if has_own_package(rctx, rctx.attr.library):
        roots += obtain(rctx, [rctx.attr.library])
    elif rctx.attr.lock or rctx.attr.manifest:
        roots += obtain(rctx, LIBRARIES[rctx.attr.library]["static_packages" if rctx.attr.static else "packages"])
    if not rctx.attr.lock:
        roots += recorded_roots(rctx, rctx.attr.roots, json.decode(rctx.read(rctx.attr.roots)))
    link_headers_and_libraries(rctx, roots)
    if any([pattern.startswith("share/") for pattern in LIBRARIES[rctx.attr.library]["data"]]):
        link_folders(rctx, roots, ["share"], "share")
    rctx.file("BUILD.bazel", BUILD_HEADER + library_target(rctx, rctx.attr.library, rctx.attr.static))

library_repository = repository_rule(
    implementation = _library_repository_impl,
    doc = "Holds one entry of the catalogue.",
    attrs = TOOLKIT_ATTRS | {
        "base": attr.string(doc = "The toolkit's own repository.", mandatory = True),
        "library": attr.string(doc = "The entry's name.", mandatory = True),
        "roots": attr.label(doc = "Without a lock: the file in which the toolkit's repository lists its folders."),
        "static": attr.bool(doc = "Whether to give the `_static` form."),
    },
)
