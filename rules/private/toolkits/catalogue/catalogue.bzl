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
      toolkit: the toolkit that holds it: `cuda`, `opencl` or `rocm`.
      headers: what an `#include` may name, as globs in which `**` crosses folders. The first
        is a file or a folder that every version has.
      inner_headers: the headers that only those include.
      packages: the locked packages that hold it, fetched when it is first used. Empty when the
        toolkit's own packages do.
      static_packages: the locked packages of its `_static` form.
      shared: its shared libraries, each as the NAME of libNAME.so.
      companions: the shared libraries that those load in turn, where the toolkit holds them. A name
        may end in `*`.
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

def _rocm_math(name, deps = []):
    """Describes a ROCm library that no lock file pins, so that only an installation has it."""
    return _library("rocm", [name + "/**"], packages = [name], shared = [name], deps = deps + ["hip_runtime"])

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
            "drm",
            "drm_amdgpu",
            "elf",
            "gcc_s",
            "iconv",
            "icudata",
            "icuuc",
            "numa",
            "stdc++",
            "xml2",
            "z",
            "zstd",
        ],
        defines = ["__HIP_PLATFORM_AMD__"],
        implicit_in = ["hip"],
    ),
    "hipblas": _rocm_math("hipblas", deps = ["rocblas", "rocsolver"]) | {"inner_headers": ["hipblas-common/**"]},
    "hipcub": _library("rocm", ["hipcub/**"], deps = ["rocprim"]),
    "hipfft": _rocm_math("hipfft", deps = ["rocfft"]),
    "hiprand": _rocm_math("hiprand", deps = ["rocrand"]),
    "hipsparse": _rocm_math("hipsparse", deps = ["rocsparse"]),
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
    "rocblas": _rocm_math("rocblas"),
    "rocfft": _rocm_math("rocfft"),
    "rocprim": _library("rocm", ["rocprim/**"], deps = ["hip_runtime"]),
    "rocrand": _rocm_math("rocrand"),
    "rocsolver": _rocm_math("rocsolver", deps = ["rocblas"]),
    "rocsparse": _rocm_math("rocsparse"),
    "rocthrust": _library("rocm", ["thrust/**"], deps = ["rocprim"], neutral_name = "thrust"),
}
