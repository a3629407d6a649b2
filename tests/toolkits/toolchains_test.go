package toolkits

import (
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

func TestToolchainsOfYourOwn(t *testing.T) {
	w := workspace(t, `use_repo(offload, "offload_openmp")
register_toolchains("//own:cuda_toolchain", "//own:llvm_toolchain", "//own:rocm_toolchain")`).With("own")
	cuda, llvm, rocm := testtools.CUDA(t), testtools.LLVM(t), testtools.ROCm(t)
	target := filepath.Join(cuda, testtools.CUDATarget)
	parts := map[string]string{
		"cudart/headers": target + "/include", "cudart/libcudart_static.a": target + "/lib/libcudart_static.a", "cudart/libcudadevrt.a": target + "/lib/libcudadevrt.a",
		"nvvm/cicc": cuda + "/nvvm/bin/cicc", "nvvm/libdevice": cuda + "/nvvm/libdevice", "nvvm/lib": cuda + "/nvvm/lib64",
		"hip/headers/hip": rocm + "/include/hip", "hip/version": rocm + "/share/hip/version", "hip/libamdhip64.so.6": rocm + "/lib/libamdhip64.so.6", "bitcode": rocm + "/amdgcn/bitcode",
		"compiler/clang-21": llvm + "/bin/clang", "linker/lld": llvm + "/bin/lld", "resources": llvm + "/lib/clang/21/include",
	}
	for _, name := range []string{"crt/link.stub", "cudafe++", "fatbinary", "nvcc", "nvcc.profile", "nvlink", "ptxas"} {
		parts["nvcc/"+name] = cuda + "/bin/" + name
	}
	links(t, w.Path("own"), parts)
	t.Cleanup(func() { bazeltest.Tool(t, "rm", "-r", w.Path("own")) })

	w.Must("test", "//app:cuda_check", "//app:hip_check", "//own:shared_check")
	expect.Lacks(t, w.Must("cquery", "deps(//app:cuda + //app:hip + //own:shared)").Stdout, "+offload_", "@offload_")
	w.Must("test", bazeltest.Flag("cuda_compiler=clang"), "//app:cuda_check")
	w.Must("test", bazeltest.Flag("device_lto"), "//app:cuda_check")
	w.Must("test", bazeltest.Flag("archs=cpu"), "--extra_toolchains=//own:llvm_with_openmp_toolchain", "//own:openmp")

	expect.Contains(t, w.MustFail("build", "--nobuild", "--keep_going", bazeltest.Flag("archs=sm_80,cpu"), "//own:with_cublas", "//own:openmp"),
		"the toolchain //own:cuda has no cublas. Add that to its libraries", "the toolchain //own:llvm has no openmp. Give it an openmp_runtime")
	expect.Contains(t, w.MustFail("build", "--nobuild", bazeltest.Flag("cuda_version=13.0"), "//app:cuda"), "cuda_version is 13.0, but the toolchain that Bazel chose, //own:cuda, is CUDA 12.9")
}

const machinesCompiler = `use_repo(use_extension("@rules_cc//cc:extensions.bzl", "cc_configure_extension"), "local_config_cc")` + "\n"

func versionsWorkspace(t *testing.T, format string, args ...any) *bazeltest.Workspace {
	w := workspace(t, machinesCompiler+format, args...).With("versions")
	t.Cleanup(func() { bazeltest.Tool(t, "rm", "-rf", w.Path("versions")) })
	return w
}

func TestTwoCUDAVersions(t *testing.T) {
	const twelve, thirteen = "nvcc 12, headers 12, runtime 12, selected 0", "nvcc 13, headers 13, runtime 13, selected 13"
	w := versionsWorkspace(t, "offload.cuda(version = \"12.9\")\noffload.cuda(version = \"13.0\")")
	w.Must("test", "//versions:check", "//versions:version", "//versions:version_13", "//versions:nested")
	expect.Contains(t, bazeltest.Tool(t, w.Bin("versions/version")), twelve)
	expect.Contains(t, bazeltest.Tool(t, w.Bin("versions/version_13")), thirteen)
	expect.Contains(t, bazeltest.Tool(t, w.Bin("versions/nested")), thirteen)
	expect.Contains(t, w.Must("run", bazeltest.Flag("cuda_version=13.0"), "//versions:version").Stdout, thirteen)

	expect.Contains(t, w.MustFail("build", "--nobuild", "//versions:mixed"), "//versions:library, built with CUDA 13.0", "//versions:mixed, built with CUDA 12.9")
	expect.Contains(t, w.MustFail("build", "--nobuild", "//versions:mixed_runtimes"), "offload_cuda-13.0//:cuda_runtime", "only one CUDA runtime")
	expect.Contains(t, w.MustFail("build", "--nobuild", bazeltest.Flag("cuda_version=12.4"), "//versions:version"), "cuda_version is 12.4, but MODULE.bazel declares only 12.9, 13.0", `offload.cuda(version = "12.4")`)

	w = versionsWorkspace(t, `offload.cuda(path = "a")`+"\n"+`offload.cuda(path = "b")`)
	expect.Contains(t, w.MustFail("build", "--nobuild", "//versions:version"), `give each toolkit a name of its own`)
}

func TestToolchainSuitsTheExecutionPlatform(t *testing.T) {
	on := func(platforms string) []string {
		return []string{"aquery", "--extra_toolchains=//versions:cc_anywhere", "--platforms=//versions:x86_64", "--host_platform=//versions:aarch64", "--extra_execution_platforms=" + platforms, "//versions:library"}
	}
	w := versionsWorkspace(t, "")
	expect.Contains(t, w.MustFail(on("")...), "no cuda toolchain runs on aarch64", "give offload.cuda a toolkit for this processor")
	expect.Contains(t, w.MustFail(on("//versions:aarch64,//versions:x86_64")...), "//versions:library: its actions run on aarch64, and its toolchain", "on x86_64")
	if out := w.Must(on("//versions:x86_64")...).Stdout; !strings.Contains(out, "/bin/nvcc") || strings.Contains(out, "Execution platform: //versions:aarch64") {
		t.Errorf("nvcc does not run on the remote platform:\n%.3000s", out)
	}

	// Only analysed, so these programs can stand for Arm's.
	prefix := testtools.CUDA(t)
	arm := links(t, scratch(t), map[string]string{"bin": prefix + "/bin", "nvvm": prefix + "/nvvm", "targets/sbsa-linux": prefix + "/" + testtools.CUDATarget})
	w = versionsWorkspace(t, `offload.cuda(path = %q, cpu = "aarch64")`, arm)
	expect.Contains(t, w.Must(on("")...).Stdout, "/bin/nvcc", "Execution platform: //versions:aarch64")
}
