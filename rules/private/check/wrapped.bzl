"""The symbols that recorder.c takes over."""

# Link with `-Wl,--wrap=NAME` for each. Then nothing reaches a GPU runtime's registration, and `main` never runs.
WRAPPED = [
    "__cudaInitModule",
    "__cudaRegisterFatBinary",
    "__cudaRegisterFatBinaryEnd",
    "__cudaRegisterFunction",
    "__cudaRegisterHostVar",
    "__cudaRegisterManagedVar",
    "__cudaRegisterSurface",
    "__cudaRegisterTexture",
    "__cudaRegisterUnifiedTable",
    "__cudaRegisterVar",
    "__cudaUnregisterFatBinary",
    "__hipRegisterFatBinary",
    "__hipRegisterFunction",
    "__hipRegisterManagedVar",
    "__hipRegisterSurface",
    "__hipRegisterTexture",
    "__hipRegisterVar",
    "__hipUnregisterFatBinary",
    "__tgt_register_lib",
    "main",
]
