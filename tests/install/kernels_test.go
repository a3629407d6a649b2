package install_test

import (
	"os/exec"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

var libraryKernels = []string{"BlurKernel", "FillKernel", "ResetWeights"}

// wantKernels has the link wrapper of a workspace list the kernels of a file, and check that it registers them.
func wantKernels(t *testing.T, w *bazeltest.Workspace, file, arch string, kernels ...string) {
	t.Helper()
	expect.Contains(t, bazeltest.Tool(t, w.Path("linkwrapper"), "inspect", file), append(kernels, arch)...)
	expect.Contains(t, bazeltest.Tool(t, w.Path("linkwrapper"), "check", "--arch", arch, file), "host and device agree")
}

// consume builds testdata/consumer with a vendor's own compiler, runs its programs, and returns the one with a device link.
func consume(t *testing.T, w *bazeltest.Workspace, tree, language, arch, otherGPU, noGPU string, options ...string) string {
	t.Helper()
	build := cmake(t, "consumer", tree, append(options, "-DLANGUAGE="+language, "-DOTHER_GPU="+otherGPU)...)
	expect.Contains(t, bazeltest.Tool(t, build+"/rdc"), "a;b$c\n", "own: "+noGPU, "blur: "+noGPU, "fill: "+noGPU)
	expect.Contains(t, bazeltest.Tool(t, build+"/static"), "fill: "+noGPU)
	expect.Contains(t, bazeltest.Tool(t, build+"/shared"), "fill: "+noGPU)
	wantKernels(t, w, build+"/rdc", arch, append(libraryKernels, "OwnKernel")...)
	wantKernels(t, w, build+"/static", arch, "FillKernel")

	out, err := exec.Command(testtools.CMake(t)+"/ninja", "-C", build, "other_gpu").CombinedOutput()
	if err == nil {
		t.Errorf("a program for %s was linked", otherGPU)
	}
	expect.Contains(t, string(out), "_blur.a_has_no_code_for_"+language+"_ARCHITECTURES_"+otherGPU)
	out, _ = exec.Command(testtools.CMake(t)+"/ninja", "-C", build, "unnamed_gpu").CombinedOutput()
	expect.Contains(t, string(out), "_blur.a_has_no_code_for_"+language+"_ARCHITECTURES_OFF")

	// Once it is allowed, the vendor's tools link it.
	bazeltest.Tool(t, testtools.CMake(t)+"/cmake", "-D"+strings.ToLower(language)+"_tree_ALLOW_OTHER_ARCHITECTURES=ON", build)
	bazeltest.Tool(t, testtools.CMake(t)+"/ninja", "-C", build, "other_gpu")
	return build + "/rdc"
}

func consumeCUDA(t *testing.T, w *bazeltest.Workspace, tree string) {
	t.Helper()
	t.Setenv("CUDA_VISIBLE_DEVICES", "-1")
	bin := testtools.CUDA(t) + "/bin"
	program := consume(t, w, tree, "CUDA", "sm_80", "90", "cudaError", "-DCMAKE_CUDA_COMPILER="+bin+"/nvcc")
	expect.Contains(t, bazeltest.Tool(t, bin+"/cuobjdump", "-res-usage", "-arch", "sm_80", program), append(libraryKernels, "OwnKernel")...)
}

func TestCUDATree(t *testing.T) {
	w := bazeltest.Shared(t).With("kernels")
	tree := install(t, w, "//kernels:cuda_tree")
	expect.Contains(t, onNode(t, tree).run("/opt/app/bin/cuda_app"), "blur: cudaErrorInsufficientDriver", "/opt/app/lib/libcuda_filters.so")
	wantFiles(t, tree, "lib/*.so*", "lib/libcuda_filters.so")
	wantFiles(t, tree, "include/*", "include/kernels")
	expect.Contains(t, bazeltest.Tool(t, "readelf", "-d", tree+"/lib/libcuda_filters.so"), "soname: [libcuda_filters.so]")
	wantKernels(t, w, tree+"/lib/libcuda_filters.so", "sm_80", libraryKernels...)
	expect.Contains(t, w.Must("test", "--test_output=all", "//kernels:cuda_check").Output, "host and device agree: kernels 3")
	consumeCUDA(t, w, tree)
}

func TestALostKernelFailsTheCheckWhereverItIsInstalled(t *testing.T) {
	out := bazeltest.Shared(t).With("lost").MustFail("test", "-c", "opt", "--keep_going", bazeltest.Flag("archs=sm_80"), "//lost:all")
	expect.Contains(t, out, "OnlyOnTheHost<double>", "3 fail locally")
}

func TestHIPTree(t *testing.T) {
	w := bazeltest.Shared(t).With("kernels")
	tree := install(t, w, "//kernels:hip_tree")
	expect.Contains(t, onNode(t, tree).run("/opt/app/bin/hip_app"),
		"blur: hipErrorNoDevice", "/opt/app/lib/libamdhip64.so.6", "/opt/app/lib/cxx/libstdc++.so.6", "/opt/app/lib/support/libnuma.so.1")
	wantFiles(t, tree, "lib/*.so*", "lib/libamd_comgr.so.2", "lib/libamdhip64.so.6", "lib/libhip_filters.so", "lib/libhsa-runtime64.so.1")
	expect.Contains(t, bazeltest.Tool(t, "readelf", "-d", tree+"/bin/hip_app"), "runpath: [$ORIGIN/../lib:$ORIGIN/../lib/cxx]")
	wantKernels(t, w, tree+"/lib/libhip_filters.so", "gfx90a", libraryKernels...)

	t.Run("with ROCm as a module", func(t *testing.T) {
		lean := install(t, w, "//kernels:hip_modules")
		wantFiles(t, lean, "lib/*.so*", "lib/libhip_filters.so")
		expect.Contains(t, bazeltest.Tool(t, "cat", lean+"/share/hip_modules/machine_libraries.txt"), "libamdhip64.so.6\n")
		out, _ := onNode(t, lean).try("/opt/app/bin/hip_app")
		expect.Contains(t, out, "libamdhip64.so.6: cannot open shared object file")

		// The module wins over a tree's own copy too.
		for _, tree := range []string{lean, tree} {
			out := onNode(t, tree).with("--ro-bind", testtools.ROCm(t), "/module").run("LD_LIBRARY_PATH=/module/lib /opt/app/bin/hip_app")
			expect.Contains(t, out, "blur: hipErrorNoDevice", "/module/lib/libamdhip64.so.6")
			expect.Lacks(t, out, "/opt/app/lib/libamd", "/opt/app/lib/cxx", "/opt/app/lib/support")
		}
	})
}
