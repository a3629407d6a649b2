"""The vendor libraries behind `@rules_offload//rules/libs`.

The toolkit repositories and `//rules/libs` make their targets from this file, and Gazelle
evaluates it with go.starlark.net to resolve includes. So it is plain Starlark: no `load`, no `struct`.
"""

def _library(
        toolkit,
        headers,
        inner_headers = [],
        packages = [],
        static_packages = [],
        shared = [],
        companions = [],
        data = [],
        debian = {},
        stub = "",
        device_archive = "",
        when_absent = {},
        static = [],
        static_note = "",
        deps = [],
        may_call_driver = False,
        defines = [],
        linkopts = [],
        implicit_in = [],
        call_pattern = "",
        last_resort = False,
        neutral_name = ""):
    """Describes one library.

    Args:
      toolkit: the toolkit that holds it: `cuda`, `opencl` or `rocm`, or `mpi` for the machine's own.
      headers: what an `#include` may name, as globs in which `**` crosses folders. The first
        is a file or a folder that every version has.
      inner_headers: the headers that only those include.
      packages: the locked packages that hold it, fetched when it is first used. Empty when the
        toolkit's own packages do.
      static_packages: the locked packages of its `_static` form.
      shared: its shared libraries, each as the NAME of libNAME.so.
      companions: the shared libraries that those load in turn, where the toolkit holds them. A name
        may end in `*`.
      data: the files that it opens at run time, as globs below `lib` or `share`.
      debian: for Debian's build, which lock files pin: the fields that differ, of `data`, `deps` and `when_absent`,
        and the files of the further shared libraries that it `needs`, from its packages or else from the toolkit's.
      stub: the NAME of lib/stubs/libNAME.so, to link against a library that comes with the driver.
      device_archive: the NAME of libNAME.a, its relocatable device code.
      when_absent: as in `library_import`.
      static: the archives of its `_static` form, each as the NAME of libNAME.a.
      static_note: what to tell the user of a toolkit that lacks one of those.
      deps: the other entries that it needs.
      may_call_driver: whether some of its headers' code calls the driver API. It then gets the driver's loader.
      defines: the macros that its headers need.
      linkopts: the system libraries that its archives need.
      implicit_in: the languages whose rules depend on it unasked.
      call_pattern: when set, including a header is not enough to need the library: the file must
        also call a function whose whole name matches this regular expression.
      last_resort: whether projects often have a copy of their own, which Gazelle then prefers.
      neutral_name: a label shared with the other vendor's counterpart. It gives CUDA and HIP rules
        each their own vendor's library, and plain C++ nothing.

    Returns:
      A dict of the arguments.
    """
    return {
        "call_pattern": call_pattern,
        "companions": companions,
        "data": data,
        "debian": debian,
        "defines": defines,
        "deps": deps,
        "device_archive": device_archive,
        "headers": headers,
        "implicit_in": implicit_in,
        "inner_headers": inner_headers,
        "last_resort": last_resort,
        "linkopts": linkopts,
        "may_call_driver": may_call_driver,
        "neutral_name": neutral_name,
        "packages": packages,
        "shared": shared,
        "static": static,
        "static_note": static_note,
        "static_packages": static_packages,
        "stub": stub,
        "toolkit": toolkit,
        "when_absent": when_absent,
    }

def _cuda_math(name, headers, when_absent, shared = [], static = [], static_packages = [], deps = []):
    """Describes a library that NVIDIA packages as libNAME, libNAME-dev and libNAME-static."""
    return _library(
        "cuda",
        headers,
        packages = ["lib" + name, "lib{}-dev".format(name)],
        static_packages = ["lib{}-static".format(name), "lib{}-dev".format(name)] + static_packages,
        shared = shared or [name],
        static = static or [name + "_static"],
        deps = deps + ["cuda_runtime"],
        when_absent = when_absent,
    )

def _cuda_extra(headers, **kwargs):
    """Describes a library that many installations of CUDA lack."""
    return _library("cuda", headers, last_resort = True, **kwargs)

def _rocm_library(name, soversion, when_absent, deps = [], debian = {}, debian_needs = {}, companions = [], more_packages = [], **kwargs):
    """Describes a ROCm library that Debian packages as libNAME<soversion> and libNAME-dev.

    `debian_needs` is from a shared library's file to its package, or to None for one of the toolkit's.
    """
    packages = ["lib" + name + soversion, "lib{}-dev".format(name)] + [package for package in debian_needs.values() if package]
    return _library("rocm", **({
        # AMD's own builds need these, and look for them in their own folder.
        "companions": companions + ["rocm-core"],
        "debian": debian | {"deps": debian.get("deps", deps) + ["hip_runtime"], "needs": debian_needs.keys() + ["libstdc++.so.6"]},
        "deps": deps + ["hip_runtime"],
        "headers": [name + "/**"],
        "packages": packages + more_packages,
        "shared": [name],
        "when_absent": when_absent,
    } | kwargs))

_SQLITE = {"libsqlite3.so.0": "libsqlite3-0"}

LIBRARIES = {
    "cub": _library("cuda", ["cub/**"], deps = ["cuda_thrust"]),
    "cublas": _cuda_math(
        "cublas",
        ["cublas_v2.h", "cublas*.h"],
        {"cublas*": "1", "cublas*GetStatus*": "text", "cublasGetCudartVersion": "0", "cublasLtGet*Version": "0"},
        shared = ["cublas", "cublasLt"],
        static = ["cublas_static", "cublasLt_static"],
    ),
    "cuda_driver": _library(
        "cuda",
        ["cuda.h", "cudaProfiler.h", "cudaTypedefs.h"],
        shared = ["cuda"],
        when_absent = {"cu*": "303", "cuGetError*": "text_in_second"},
        deps = ["cuda_headers"],
        # Less the functions of cuComplex.h, such as cuCadd.
        call_pattern = "cu([ABD-Z]|Ctx|Coredump|Checkpoint)[A-Za-z0-9_]*",
    ),
    "cuda_headers": _library("cuda", ["cuda.h", "cudaTypedefs.h"], implicit_in = ["cuda"]),
    "cuda_profiler_api": _library("cuda", ["cuda_profiler_api.h"], deps = ["cuda_runtime"], implicit_in = ["cuda"]),
    "cuda_runtime": _library(
        "cuda",
        [
            "cuda_runtime.h",
            "builtin_types.h",
            "channel_descriptor.h",
            "cooperative_groups.h",
            "cooperative_groups/**",
            "crt/**",
            "cuComplex.h",
            "cuda/**",
            "cuda_awbarrier*.h",
            "cuda_bf16.h",
            "cuda_device_runtime_api.h",
            "cuda_*_interop.h",
            "cuda_fp*.h",
            "cuda_occupancy.h",
            "cuda_pipeline*.h",
            "cuda_runtime_api.h",
            "device_atomic_functions.h",
            "device_functions.h",
            "device_launch_parameters.h",
            "device_types.h",
            "driver_functions.h",
            "driver_types.h",
            "library_types.h",
            "math_constants.h",
            "mma.h",
            "nv/**",
            "nvfunctional",
            "sm_*_intrinsics.h",
            "surface_types.h",
            "texture_types.h",
            "vector_functions.h",
            "vector_types.h",
        ],
        shared = ["cudart"],
        static = ["cudart_static"],
        linkopts = ["-ldl", "-lpthread", "-lrt"],
        implicit_in = ["cuda"],
    ),
    "cuda_thrust": _library("cuda", ["thrust/**"], inner_headers = ["cub/**"], deps = ["cuda_headers"], neutral_name = "thrust"),
    "cudnn": _cuda_extra(
        ["cudnn.h", "cudnn_adv*.h", "cudnn_backend*.h", "cudnn_cnn*.h", "cudnn_graph*.h", "cudnn_ops*.h", "cudnn_version*.h"],
        inner_headers = ["cudnn*.h"],
        packages = ["libcudnn", "libcudnn-dev", "libzlib"],
        shared = ["cudnn"],
        companions = ["cudnn_*", "z"],
        when_absent = {"cudnn*": "1001", "cudnnGet*Version": "0", "cudnnGetErrorString": "text"},
        # It opens these by name.
        deps = ["cublas", "cuda_runtime", "nvrtc"],
    ),
    "cufft": _cuda_math("cufft", ["cufft.h", "cufft*.h", "cudalibxt.h"], {"cufft*": "7"}, static = ["cufft_static_nocallback"]) | {
        # What is left there, libcufft_static.a, is relocatable device code.
        "static_note": "NVIDIA ships it only before CUDA 13, so with a later one depend on :cufft",
    },
    "cufile": _cuda_extra(
        ["cufile.h"],
        packages = ["libcufile", "libcufile-dev"],
        shared = ["cufile"],
        companions = ["cufile_rdma"],
        when_absent = {"cuFile*": "5001", "cuFileRead": "-1", "cuFileUseCount": "0", "cuFileWrite": "-1"},
        deps = ["cuda_headers"],
    ),
    "cupti": _cuda_extra(
        ["cupti.h", "cupti_*.h", "nvperf_*.h"],
        inner_headers = ["cuda_stdint.h", "generated_*_meta.h", "Openacc/**", "Openmp/**"],
        packages = ["cuda-cupti", "cuda-cupti-dev"],
        shared = ["cupti", "nvperf_host", "nvperf_target"],
        when_absent = {"NVPW_*": "5", "cupti*": "15", "cuptiGetErrorMessage": "text_in_second", "cuptiGetResultString": "text_in_second"},
        deps = ["cuda_headers"],
    ),
    "curand": _cuda_math("curand", ["curand.h", "curand*.h"], {"curand*": "203"}),
    "cusolver": _cuda_math(
        "cusolver",
        ["cusolverDn.h", "cusolver*.h"],
        {"cusolver*": "1"},
        static = ["cusolver_static", "cusolver_lapack_static", "cusolver_metis_static"],
        deps = ["cublas", "cusparse"],
    ),
    "cusparse": _cuda_math("cusparse", ["cusparse.h", "cusparse*.h"], {"cusparse*": "1", "cusparseGetError*": "text"}, deps = ["nvjitlink"]),
    "cutensor": _cuda_extra(
        ["cutensor.h", "cutensor/**", "cutensorMg.h"],
        packages = ["cutensor"],
        shared = ["cutensor", "cutensorMg"],
        when_absent = {"cutensor*": "1", "cutensorGet*Version": "0", "cutensorGetErrorString": "text"},
        deps = ["cublas", "cuda_runtime"],
    ),
    "cutlass": _cuda_extra(["cutlass/**", "cute/**"], packages = ["cutlass"], deps = ["cuda_runtime"], may_call_driver = True),
    "hip_runtime": _library(
        "rocm",
        ["hip/**"],
        shared = ["amdhip64"],
        companions = [
            "amd_comgr",
            "hsa-runtime64",
            "rocprofiler-register",
            "LLVM",
            "bsd",
            "drm",
            "drm_amdgpu",
            "edit",
            "elf",
            "ffi",
            "gcc_s",
            "iconv",
            "icudata",
            "icuuc",
            "md",
            "numa",
            "stdc++",
            "tinfo",
            "xml2",
            "z",
            "z3",
            "zstd",
        ],
        defines = ["__HIP_PLATFORM_AMD__"],
        implicit_in = ["hip"],
    ),
    "hipblas": _rocm_library(
        "hipblas",
        "2",
        {"hipblas*": "1", "hipblasStatusToString": "text"},
        inner_headers = ["hipblas-common/**"],
        more_packages = ["libhipblas-common-dev"],
        deps = ["rocblas", "rocsolver"],
        # It uses rocSOLVER if the program has that, whose pinned build serves few GPUs.
        debian = {"deps": ["rocblas"]},
    ),
    "hipblaslt": _rocm_library(
        "hipblaslt",
        "1",
        # Its other interface is C++, which a loader cannot stand for.
        {},
        inner_headers = ["hipblas-common/**", "hipblas/**", "hipblaslt-*.h"],
        more_packages = ["libhipblas-common-dev"],
        companions = ["roctx64", "rocroller"],
        data = ["lib/hipblaslt/library/**"],
        last_resort = True,
    ),
    "hipcub": _library("rocm", ["hipcub/**"], deps = ["rocprim"]),
    "hipfft": _rocm_library("hipfft", "0", {"hipfft*": "7"}, deps = ["rocfft"]),
    "hiprand": _rocm_library("hiprand", "1", {"hiprand*": "203"}, deps = ["rocrand"]),
    "hipsolver": _rocm_library("hipsolver", "0", {"hipsolver*": "1"}, inner_headers = ["hipblas-common/**"], deps = ["rocblas", "rocsolver"], last_resort = True),
    "hipsparse": _rocm_library(
        "hipsparse",
        "1",
        {"hipsparse*": "1", "hipsparseGetError*": "text", "hipsparseGetMat*": "0"},
        deps = ["rocsparse"],
    ),
    "miopen": _rocm_library(
        "miopen",
        "1",
        {"miopen*": "1", "miopenGetErrorString": "text"},
        shared = ["MIOpen"],
        companions = ["amd_comgr", "hipblas", "hipblaslt", "hiprtc*", "rocsolver", "roctx64"],
        data = ["share/miopen/**"],
        deps = ["rocblas"],
        debian = {"deps": ["rocblas", "roctx"]},
        debian_needs = _SQLITE | {
            "libboost_atomic.so.1.90.0": "libboost-atomic1.90.0",
            "libboost_filesystem.so.1.90.0": "libboost-filesystem1.90.0",
            "libbz2.so.1.0": "libbz2-1.0",
            "libzstd.so.1": None,
        },
        last_resort = True,
    ),
    # The macros leave out the C++ bindings, which MPI 3 removed, and which need another library.
    "mpi": _library("mpi", ["mpi.h", "mpi-ext.h"], shared = ["mpi", "mpich", "mpi_cxx", "mpicxx"], defines = ["MPICH_SKIP_MPICXX", "OMPI_SKIP_MPICXX"], last_resort = True),
    "nccl": _cuda_extra(
        ["nccl.h", "nccl_device.h", "nccl_device/**"],
        # conda-forge builds it against a newer libstdc++ than most machines have.
        packages = ["nccl", "libgcc", "libstdcxx"],
        shared = ["nccl"],
        companions = ["gcc_s", "stdc++"],
        when_absent = {"*ncclGetErrorString": "text", "*ncclGetLastError": "text", "nccl*": "2", "pnccl*": "2"},
        deps = ["cuda_runtime"],
    ),
    "npp": _cuda_extra(
        ["npp.h", "npp*.h"],
        packages = ["libnpp", "libnpp-dev"],
        shared = ["nppc", "nppial", "nppicc", "nppidei", "nppif", "nppig", "nppim", "nppist", "nppisu", "nppitc", "npps"],
        when_absent = {"npp*": "-2", "npp?Malloc_*": "0", "nppGetGpuName": "text", "nppGetLibVersion": "0", "nppGetStream": "0"},
        deps = ["cuda_runtime"],
    ),
    "nvjitlink": _cuda_math(
        "nvjitlink",
        ["nvJitLink.h"],
        {"*nvJitLink*": "6"},
        shared = ["nvJitLink"],
        static = ["nvJitLink_static", "nvptxcompiler_static"],
        # With the PTX compiler of another version it links, and then refuses all PTX.
        static_packages = ["ptx-compiler-of-nvjitlink"],
    ),
    "nvjpeg": _cuda_extra(
        ["nvjpeg.h"],
        packages = ["libnvjpeg", "libnvjpeg-dev"],
        shared = ["nvjpeg"],
        when_absent = {"nvjpeg*": "1"},
        deps = ["cuda_runtime"],
    ),
    "nvml": _cuda_extra(["nvml.h"], packages = ["cuda-nvml-dev"], stub = "nvidia-ml", when_absent = {"nvml*": "12", "nvmlErrorString": "text"}),
    "nvrtc": _library(
        "cuda",
        ["nvrtc.h"],
        packages = ["cuda-nvrtc", "cuda-nvrtc-dev"],
        static_packages = ["cuda-nvrtc-static", "cuda-nvrtc-dev", "libnvptxcompiler-dev_linux-64"],
        shared = ["nvrtc"],
        companions = ["nvrtc-builtins"],
        when_absent = {"nvrtc*": "11", "nvrtcGetErrorString": "text"},
        static = ["nvrtc_static", "nvrtc-builtins_static", "nvptxcompiler_static"],
        linkopts = ["-ldl", "-lpthread"],
    ),
    "nvshmem": _cuda_extra(
        ["nvshmem.h", "nvshmem_host.h", "nvshmemx.h"],
        inner_headers = ["bootstrap_device_host/**", "device/**", "device_host/**", "device_host_transport/**", "host/**", "non_abi/**"],
        packages = ["libnvshmem3", "libnvshmem-dev", "libnvshmem-static"],
        shared = ["nvshmem_host"],
        companions = ["nvshmem_*"],
        device_archive = "nvshmem_device",
        deps = ["cuda_runtime"],
    ),
    "nvtx": _library("cuda", ["nvtx3/**"], linkopts = ["-ldl"], deps = ["cuda_headers"]),
    "opencl": _library("opencl", ["CL/cl.h", "CL/**"], shared = ["OpenCL"]),
    # No lock file pins it: Debian's is built for HIP 5.
    "rccl": _rocm_library(
        "rccl",
        "1",
        {"*ncclGetErrorString": "text", "*ncclGetLastError": "text", "nccl*": "2", "pnccl*": "2"},
        companions = ["rocm_smi64", "rocprofiler-register", "roctx64"],
        data = ["share/rccl/**"],
        last_resort = True,
    ),
    "rocblas": _rocm_library(
        "rocblas",
        "4",
        {"rocblas_*": "6", "rocblas_device_malloc_success": "0", "rocblas_is_*": "0", "rocblas_pointer_to_mode": "0", "rocblas_status_to_string": "text"},
        companions = ["hipblaslt", "rocroller", "roctx64"],
        data = ["lib/rocblas/**", "lib/hipblaslt/library/**"],
        debian = {"deps": ["roctx"]},
    ),
    "rocfft": _rocm_library(
        "rocfft",
        "0",
        {"rocfft_*": "1"},
        companions = ["hiprtc*"],
        data = ["lib/rocfft/**", "lib/rocfft_*"],
        # Debian's only file is a helper program, which would not find the runtime. Without it, rocFFT compiles in the process.
        debian = {"data": []},
        debian_needs = _SQLITE,
    ),
    "rocprim": _library("rocm", ["rocprim/**"], deps = ["hip_runtime"]),
    "rocrand": _rocm_library("rocrand", "1", {"rocrand_*": "108"}),
    "rocsolver": _rocm_library(
        "rocsolver",
        "0",
        {"rocsolver_*": "6"},
        companions = ["rocsparse"],
        deps = ["rocblas"],
        # Debian's hipBLAS finds it only if it is already loaded.
        debian = {"when_absent": {}},
        debian_needs = {"libfmt.so.11": "libfmt11"},
    ),
    "rocsparse": _rocm_library(
        "rocsparse",
        "1",
        {"rocsparse_*": "6", "rocsparse_get_mat_*": "0", "rocsparse_get_status_*": "text", "rocsparse_state_*": "0"},
        companions = ["roctx64"],
    ),
    "rocthrust": _library("rocm", ["thrust/**"], deps = ["rocprim"], neutral_name = "thrust"),
    "roctx": _library(
        "rocm",
        ["roctracer/roctx.h"],
        packages = ["libroctx64-4", "libroctx-dev"],
        shared = ["roctx64"],
        debian = {"needs": []},
        last_resort = True,
    ),
}
