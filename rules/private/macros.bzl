"""The public forms of libraries and programs."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("@rules_cc//cc:cc_shared_library.bzl", "cc_shared_library")
load("@rules_cc//cc:cc_test.bzl", "cc_test")
load("//rules/private:python.bzl", "is_identifier", "wheel_run_path")
load("//rules/private/host:threads.bzl", "with_threads")
load("//rules/private/rules:device_image.bzl", image_rule = "device_image")
load("//rules/private/rules:device_import.bzl", "language_problem", import_rule = "device_import")
load("//rules/private/rules:device_link.bzl", "device_link")
load("//rules/private/rules:library_import.bzl", prebuilt_rule = "library_import")
load("//rules/private/rules:offload_condition.bzl", "narrowed")
load("//rules/private/rules:offload_library.bzl", "LIBRARY_ATTRS", library_rule = "offload_library")
load("//rules/private/rules:python_extension.bzl", "python_extension", "python_wheel_file")
load("//rules/private/rules:shared_library.bzl", "exported_shared_library", "shared_library_roots")

# What decides whether and how a target is built, and so must agree between a program and its parts.
_COMMON = ["compatible_with", "features", "restricted_to", "target_compatible_with", "testonly", "toolchains"]

# What a library has too, but means more to the final link.
_OF_THE_LINK = ["additional_linker_inputs", "data", "linkopts", "linkstatic"]

# What any rule has, and the target that users name must keep.
_OF_THE_NAME = ["applicable_licenses", "aspect_hints", "deprecation", "package_metadata", "tags", "visibility"]

_PRIVATE = {"visibility": ["//visibility:private"]}

_ONLY_INIT_FUNCTION = Label("//rules/private:python_extension.lds")

def _pick(attrs, names):
    return {name: value for name, value in attrs.items() if name in names}

def _omit(attrs, names):
    return {name: value for name, value in attrs.items() if name not in names}

def offload_library(name, language = "cc", **kwargs):
    """Compiles sources for the host and for each configured architecture that their language reaches.

    Any C++ rule may depend on it. With no such architecture it is incompatible, and `bazel build //...` skips it.

    ```starlark
    offload_library(name = "blur", srcs = ["blur.cu"], hdrs = ["blur.h"], language = "cuda")
    ```

    Args:
      name: the library's name.
      language: `cuda`, `hip`, `openmp` or `cc`. May be a `select()`.
      **kwargs: `srcs`, `hdrs`, `deps`, `copts`, `rdc`, `only_archs` and the rest that docs/reference.md lists.
    """
    library_rule(name = name, language = language, **narrowed(name, language, with_threads(kwargs)))

def _of_a_helper(attrs):
    return _pick(attrs, _COMMON) | {"tags": [tag for tag in attrs.get("tags") or [] if tag != "manual"] + ["manual"]}

def _for_workers(attrs):
    """Returns the properties of remote workers that a `cc_binary` would give its compiles. Those with a dot are for one of its links or tests."""
    properties = attrs.get("exec_properties")
    return {"exec_properties": {key: value for key, value in properties.items() if "." not in key}} if type(properties) == "dict" else {}

def _parts(name, language, attrs, library_visibility):
    """Declares NAME.lib and NAME.device_link, and returns the attributes of the final link."""
    helper = _of_a_helper(attrs) | {"macro_name": name}
    compiled = _omit(_pick(attrs, LIBRARY_ATTRS), _OF_THE_LINK)
    offload_library(
        name = name + ".lib",
        language = language,
        visibility = library_visibility,
        **(compiled | helper | _for_workers(attrs) | _pick(attrs, ["data"]) | {"alwayslink": True, "linkstatic": True})
    )

    # With linkstatic off, each dependency is a shared object of its own.
    whole = {"whole_deps": attrs.get("deps")} if attrs.get("linkshared") and attrs.get("linkstatic", True) else {}
    device_link(name = name + ".device_link", deps = [name + ".lib"], **(helper | _PRIVATE | whole | _pick(attrs, ["dynamic_deps", "only_archs"])))
    return _omit(attrs, compiled)

def offload_binary(name, language = "cc", **kwargs):
    """A program, with one device link over all of its libraries.

    ```starlark
    offload_binary(name = "app", srcs = ["main.cc"], deps = [":cuda_kernels", ":hip_kernels"])
    ```

    Args:
      name: the program's name.
      language: as in `offload_library`.
      **kwargs: the attributes of `offload_library`, and those of `cc_binary`.
    """
    cc_binary(name = name, deps = [name + ".device_link"], **_parts(name, language, kwargs, ["//visibility:private"]))

def offload_test(name, language = "cc", **kwargs):
    """A test, with one device link over all of its libraries.

    ```starlark
    offload_test(name = "blur_test", srcs = ["blur_test.cc"], deps = [":blur"])
    ```

    Args:
      name: the test's name.
      language: as in `offload_library`.
      **kwargs: the attributes of `offload_library`, and those of `cc_test`.
    """
    cc_test(name = name, deps = [name + ".device_link"], **_parts(name, language, kwargs, ["//visibility:private"]))

def _shared_link(name, language, version_script, linkopts, additional_linker_inputs, attrs, library_visibility):
    """Declares NAME.link, a `cc_shared_library`, and all that it is made from."""
    if version_script:
        linkopts = linkopts + ["-Wl,--version-script=$(location {})".format(version_script)]
        additional_linker_inputs = additional_linker_inputs + [version_script]
    helper = _of_a_helper(attrs) | _PRIVATE
    of_the_link = _omit(_parts(name, language, attrs, library_visibility), ["data"] + _OF_THE_NAME)
    shared_library_roots(name = name + ".roots", deps = [name + ".device_link", name + ".lib"] + (attrs.get("deps") or []), **helper)
    cc_shared_library(
        name = name + ".link",
        deps = [name + ".roots"],
        user_link_flags = linkopts,
        additional_linker_inputs = additional_linker_inputs,
        shared_lib_name = of_the_link.pop("shared_lib_name", None) or paths.join(paths.dirname(name), "lib{}.so".format(paths.basename(name))),
        **(of_the_link | helper)
    )

def offload_shared_library(name, language = "cc", version_script = None, linkopts = [], additional_linker_inputs = [], **kwargs):
    """A `cc_shared_library` of its own sources and its `deps`, with one device link over them all.

    A program takes it in `dynamic_deps`, and its headers from `NAME.lib` in `deps`.

    ```starlark
    offload_shared_library(name = "filters", srcs = ["filters.cu"], hdrs = ["filters.h"], language = "cuda")
    ```

    Args:
      name: the library's name.
      language: as in `offload_library`.
      version_script: a linker version script, which says what the library exports.
      linkopts: options for the library's own link.
      additional_linker_inputs: files that those options name.
      **kwargs: the attributes of `offload_library`, and those of `cc_shared_library`, such as `shared_lib_name` for an exact file name.
    """
    _shared_link(name, language, version_script, linkopts, additional_linker_inputs, kwargs, kwargs.get("visibility"))
    exported_shared_library(name = name, actual = name + ".link", roots = name + ".roots", **_pick(kwargs, _COMMON + _OF_THE_NAME))

def offload_python_extension(
        name,
        language = "cc",
        module_name = None,
        suffix = ".so",
        wheel_package = None,
        wheel_library_folders = [],
        allow_undefined = False,
        linkopts = [],
        additional_linker_inputs = [],
        **kwargs):
    """A Python extension module of its own sources and its `deps`, with one device link over them all. It exports only its init function.

    Python's rules take it in `deps` or `data`. See [python.md](python.md).

    ```starlark
    offload_python_extension(name = "_blur", srcs = ["module.cc"], deps = [":blur", ":python_headers"])
    ```

    Args:
      name: the target's name.
      language: as in `offload_library`.
      module_name: the name that Python imports, if it is not the last part of the target's. Its sources get it as the macro `TORCH_EXTENSION_NAME`.
      suffix: the rest of the file's name, such as `.abi3.so`. May be a `select()`.
      wheel_package: the Python package that holds the module once it is installed, such as `kernels.attention`, or `""` for none.
        With it, `NAME.for_wheel` is a copy whose run path has the folders of NVIDIA's wheels, and none of Bazel's.
      wheel_library_folders: further folders for that run path: below `site-packages`, such as `torch/lib`, or absolute.
      allow_undefined: lets it use C++ symbols that none of its libraries defines, for the process to supply.
      linkopts: options for the module's own link.
      additional_linker_inputs: files that those options name.
      **kwargs: the attributes of `offload_library`, and those of `cc_shared_library` but `shared_lib_name`.
    """
    module = module_name or name.split("/")[-1]
    if not is_identifier(module):
        fail("{}: Python cannot import a module named {}. Set module_name to the name in its source.".format(name, repr(module)))
    if "shared_lib_name" in kwargs:
        fail("{}: the file of a Python module is named by module_name and suffix, and not by shared_lib_name.".format(name))
    if wheel_library_folders and wheel_package == None:
        fail("{}: wheel_library_folders needs wheel_package, which says how far the module is from site-packages.".format(name))
    run_path = "" if wheel_package == None else wheel_run_path(wheel_package, wheel_library_folders)

    if run_path:
        # With no SONAME, gold would record the file's path in Bazel's tree.
        linkopts = linkopts + ["-Wl,-rpath," + run_path, "-Wl,-soname,{}.so".format(module)]
    of_a_module = {
        "local_defines": ["TORCH_EXTENSION_NAME=" + module] + (kwargs.get("local_defines") or []),
        "shared_lib_name": paths.join(paths.dirname(name), module) + suffix,
    }
    _shared_link(name, language, _ONLY_INIT_FUNCTION, linkopts, additional_linker_inputs, kwargs | of_a_module, ["//visibility:private"])
    public = _pick(kwargs, _COMMON + _OF_THE_NAME) | {"macro_name": name}
    python_extension(name = name, actual = name + ".link", roots = name + ".roots", module_name = module, allow_undefined = allow_undefined, **public)
    if run_path:
        python_wheel_file(name = name + ".for_wheel", actual = name, folder = wheel_package.replace(".", "/"), run_path = run_path, **public)

def device_import(name, vendor = None, language = None, **kwargs):
    """Gives an archive from `nvcc -dc`, `clang -fgpu-rdc` or `clang -fopenmp` to both the device link and the host link.

    ```starlark
    device_import(name = "blur", static_library = "libblur.a", hdrs = ["blur.h"], language = "cuda")
    ```

    Args:
      name: the library's name.
      vendor: `amd` or `nvidia`, for a HIP archive that is not to follow the flag `hip_platform`.
      language: what the archive was compiled from: `cuda`, `hip` or `openmp`.
      **kwargs: the rule's other attributes.
    """

    # The rule reports a mistake in the two, which it could not if it were narrowed to no architecture, and so skipped.
    mistaken = "select" not in [type(language), type(vendor)] and language_problem(language, vendor)
    import_rule(name = name, language = language, vendor = vendor, **(kwargs if mistaken else narrowed(name, vendor or language, kwargs)))

def library_import(name, tags = [], **kwargs):
    """Prebuilt shared libraries, with the files that they load at run time. The build fails if a program could not find one.

    ```starlark
    library_import(name = "solver", shared_libraries = ["lib/libsolver.so.1"], hdrs = ["solver.h"])
    ```

    Args:
      name: the library's name.
      tags: as in any rule.
      **kwargs: the rule's other attributes.
    """

    # Each of a program's shared libraries may hold its own copy of the loader.
    prebuilt_rule(name = name, tags = tags + ["LINKABLE_MORE_THAN_ONCE"], **kwargs)

def device_image(name, language, **kwargs):
    """Compiles device code into a file that a program loads with `cuModuleLoad` or `hipModuleLoad`.

    ```starlark
    device_image(name = "blur", srcs = ["blur.cu"], language = "cuda", format = "ptx", arch = "compute_80")
    ```

    Args:
      name: the target's name.
      language: `cuda` or `hip`. May be a `select()`.
      **kwargs: the rule's other attributes.
    """
    image_rule(name = name, language = language, **narrowed(name, language, with_threads(kwargs)))
