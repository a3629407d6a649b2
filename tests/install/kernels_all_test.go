//go:build all

package install_test

import (
	"path/filepath"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

func consumeHIP(t *testing.T, w *bazeltest.Workspace, tree string) {
	t.Helper()
	t.Setenv("HIP_VISIBLE_DEVICES", "-1")
	bin, rocm := testtools.LLVM(t)+"/bin", testtools.ROCm(t)
	program := consume(t, w, tree, "HIP", "gfx90a", "gfx942", "hipError",
		"-DCMAKE_HIP_COMPILER="+bin+"/clang++", "-DCMAKE_HIP_COMPILER_ROCM_ROOT="+rocm, "-DCMAKE_HIP_PLATFORM=amd", "-DCMAKE_HIP_ARCHITECTURES=gfx90a",
		// CMake asks for compiler-rt, which this clang lacks.
		"-DCMAKE_HIP_STANDARD_LIBRARIES=--rtlib=libgcc", "-DCMAKE_TRY_COMPILE_PLATFORM_VARIABLES=CMAKE_HIP_STANDARD_LIBRARIES",
		// This ROCm needs a newer C++ library than the one that the linker sees.
		"-DCMAKE_HIP_FLAGS=--no-default-config --rocm-path="+rocm+" -Wl,--allow-shlib-undefined -Wno-unused-command-line-argument")
	bazeltest.Tool(t, bin+"/llvm-objdump", "--offloading", program)
	images, err := filepath.Glob(program + ".*gfx90a")
	expect.NoError(t, err)
	expect.Contains(t, bazeltest.Tool(t, bin+"/llvm-objdump", append([]string{"--syms"}, images...)...), append(libraryKernels, "OwnKernel")...)
}

func TestHIPConsumer(t *testing.T) {
	w := bazeltest.Shared(t).With("kernels")
	consumeHIP(t, w, install(t, w, "//kernels:hip_tree"))
	expect.Contains(t, w.Must("test", "--test_output=all", "//kernels:hip_check").Output, "host and device agree: kernels 3")
}

func TestStockNvccLinksClangsObjects(t *testing.T) {
	w := bazeltest.Shared(t).With("kernels")
	consumeCUDA(t, w, install(t, w, "//kernels:cuda_tree", bazeltest.Flag("cuda_compiler=clang")))
}

func TestMachinesSystemLibraries(t *testing.T) {
	tree := install(t, bazeltest.Shared(t).With("kernels"), "//kernels:hip_lean")
	out := newNode(t, testtools.ClusterRoot(t)).with("--ro-bind", tree, "/opt/app").run("/opt/app/bin/hip_app")
	expect.Contains(t, out, "blur: hipErrorNoDevice")
	for _, name := range []string{"libdrm.so", "libdrm_amdgpu.so", "libelf", "libnuma.so", "libz.so", "libzstd.so"} {
		expect.Contains(t, out, "/x86_64-linux-gnu/"+name)
		wantFiles(t, tree, "lib/*/"+name+"*")
	}
}

func TestSharedCUDALibraries(t *testing.T) {
	w := bazeltest.Shared(t).With("kernels", "plain")
	shared := "--@rules_offload//rules/libs:cuda_runtime=@rules_offload//rules/libs:cuda_runtime_shared"
	expect.Contains(t, onNode(t, install(t, w, "//kernels:cuda_tree", shared)).run("/opt/app/bin/cuda_app"), "blur: cudaErrorInsufficientDriver", "/opt/app/lib/libcudart.so.12")

	// NVRTC opens a companion to compile anything.
	for _, lazy := range []string{"false", "true"} {
		flag := bazeltest.Flag("lazy_libraries=" + lazy)
		tree := install(t, w, "//kernels:nvrtc_tree", flag)
		expect.Contains(t, onNode(t, tree).run("/opt/app/bin/compile"), "NVRTC_SUCCESS")
		modules := onNode(t, install(t, w, "//kernels:nvrtc_modules", flag)).with("--ro-bind", tree+"/lib", "/module")
		expect.Contains(t, modules.run("LD_LIBRARY_PATH=/module /opt/app/bin/compile"), "NVRTC_SUCCESS")
		wantPlainOutput(t, install(t, w, "//plain:tree", flag))
	}
}

func TestFortran(t *testing.T) {
	w := bazeltest.Shared(t).With("kernels").Copy("fortran", fortranExample)
	cluster := newNode(t, testtools.ClusterRoot(t)).with("--ro-bind", fortranExample, "/example", "--chdir", "/tmp")

	tree := install(t, w, "//fortran:stencil_package")
	expect.Contains(t, cluster.with("--ro-bind", tree, "/tmp/prefix").run(`gfortran /example/main.f90 -o main -Lprefix/lib -lkernels -Wl,-rpath,"$PWD/prefix/lib"
		OMP_TARGET_OFFLOAD=MANDATORY ./main`), "sum 2996994.0, on a device: T")
	expect.Contains(t, bazeltest.Tool(t, w.Path("linkwrapper"), "inspect", tree+"/lib/libkernels.so"), "sm_80", "gfx90a", "stencil_second_difference")

	for language, noGPU := range map[string]string{"cuda": "cudaErrorInsufficientDriver", "hip": "hipErrorNoDevice"} {
		node := cluster.with("--ro-bind", install(t, w, "//kernels:"+language+"_tree"), "/opt/app", "--ro-bind", w.Path("kernels/fill.f90"), "/fill.f90")
		expect.Contains(t, node.run("gfortran /fill.f90 -L/opt/app/lib -l"+language+"_filters -Wl,-rpath,/opt/app/lib; ./a.out"), noGPU)
	}
}
