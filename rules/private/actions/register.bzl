"""Makes the objects that hand a device link's images to the runtime of CUDA, HIP or OpenMP."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load(":linkwrapper.bzl", "add_images", "language_args", "linkwrapper_args", "run_linkwrapper")

def register(ctx, cc, name, libraries, links):
    """Packs one runtime's linked images, and defines the symbols that its host objects expect.

    Args:
      ctx: the context of a rule with LINKWRAPPER_ATTRS.
      cc: the result of `configure_cc`.
      name: a name that no other registration in the package has.
      libraries: the `DeviceLibraryInfo` that were linked.
      links: a dict from an architecture's name to the result of `link_libraries`.

    Returns:
      A list of position-independent objects.
    """
    linker = libraries[0].linker
    output = ctx.actions.declare_file("_offload/{}.o".format(name))
    sources = [ctx.actions.declare_file("_offload/{}.registration.cc".format(name))] if linker.link_stub else []
    reports = [link.report for link in links.values()]
    eager = [file for library in libraries if not library.only_referenced for file in library.host_inputs]
    lazy = [file for library in libraries if library.only_referenced for file in library.host_inputs]
    lazy += [linker.device_runtime] if linker.device_runtime else []

    args = linkwrapper_args(ctx)
    args.add_all(["-o", output] + language_args(linker))
    args.add_all(sources, before_each = "--source-out")
    packed = add_images(ctx, args, linker, {arch: link.image for arch, link in links.items()})
    args.add_all(["--debug"] if any(["-g" in library.link_args for library in libraries]) else [])
    args.add_all(reports, before_each = "--report")
    for library in libraries:
        args.add_all(library.host_inputs, format_each = "--input-label=%s=" + library.name.replace("%", "%%"))
    args.add_all(lazy, before_each = "--lazy")
    args.add_all(eager)
    run_linkwrapper(
        ctx,
        "register",
        args,
        inputs = packed + reports + eager + lazy,
        outputs = [output] + sources,
        mnemonic = "OffloadRegister",
        progress_message = "Registering the device code of %{label}",
    )
    if not sources:
        return [output]

    # NVIDIA's registration goes through its link.stub, which is C++, and OpenMP's needs a constructor.
    use_pic = cc["cc_toolchain"].needs_pic_for_dynamic_libraries(feature_configuration = cc["feature_configuration"])
    compiled = cc_common.compile(
        name = name,
        actions = ctx.actions,
        srcs = sources,
        compilation_contexts = [linker.link_stub],
        # The check follows this code, and does not follow vector instructions.
        user_compile_flags = ["-w", "-O0", "-fno-lto"],
        disallow_nopic_outputs = use_pic,
        disallow_pic_outputs = not use_pic,
        **cc
    )[1]
    return [output] + compiled.pic_objects + compiled.objects
