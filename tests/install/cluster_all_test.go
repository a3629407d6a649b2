//go:build all

package install_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

var fortranExample = filepath.Join(bazeltest.Checkout(), "examples/fortran")

func TestTreeForArm(t *testing.T) {
	w := bazeltest.Shared(t).With("arm", "kernels", "linked").Copy("fortran", fortranExample)
	const forArm = "--platforms=@rules_offload//rules/platforms:linux_aarch64"
	tree := install(t, w, "//arm:tree", forArm)
	w.Must("test", forArm, "//arm:check")
	for program, want := range map[string]string{"second_difference": "12, on a device: 1", "cuda_app": "blur: cudaError", "hip_app": "blur: hipError"} {
		command := testtools.OnAArch64(t, tree+"/bin/"+program)
		command.Env = []string{"OMP_TARGET_OFFLOAD=MANDATORY"}
		out, err := command.CombinedOutput()
		if err != nil {
			t.Errorf("%s: %v", program, err)
		}
		expect.Contains(t, string(out), want)
		expect.Lacks(t, string(out), "bazel-out")
	}
}

func TestDeviceLinksAsArchives(t *testing.T) {
	w := bazeltest.Shared(t).With("kernels", "linked").Copy("fortran", fortranExample)
	program := cmake(t, "linked", install(t, w, "//linked"), "-DCUDAToolkit_ROOT="+testtools.CUDA(t)) + "/main"
	expect.Contains(t, bazeltest.Tool(t, "env", "OMP_TARGET_OFFLOAD=MANDATORY", program), "12, on a device: 1")
	wantKernels(t, w, program, "sm_80", "BlurKernel", "ResetWeights", "stencil_second_difference")
}

func TestMPIStaysOnTheMachine(t *testing.T) {
	mpi := testtools.MPICH(t)
	w := bazeltest.Named(t, "shared", fmt.Sprintf("offload.mpi(path = %q)", mpi)).With("with_mpi")
	tree := install(t, w, "//with_mpi:tree")
	expect.Lacks(t, strings.Join(files(t, tree), " "), "libmpi", "mpi.h")
	expect.Contains(t, bazeltest.Tool(t, "cat", tree+"/share/tree/machine_libraries.txt"), "libmpi.so")
	expect.Contains(t, onNode(t, tree).with("--ro-bind", mpi, mpi).run("/opt/app/bin/main"), "MPI ")
	expect.Contains(t, bazeltest.Tool(t, cmake(t, "with_mpi", tree)+"/main"), "MPI ")
}

// The programs are those with which tests/hip has each library launch a kernel on a pretended GPU.
func TestAMDsLibraries(t *testing.T) {
	w := bazeltest.Shared(t).Copy("libraries", "../hip/testdata/libraries")
	rules, err := fs.ReadFile(os.DirFS(w.Dir), "libraries/BUILD.bazel")
	expect.NoError(t, err)
	w.Write("libraries/BUILD.bazel", `load("@rules_offload//rules:defs.bzl", "offload_install")`+"\n"+string(rules)+
		`[offload_install(name = name + "_tree", testonly = True, programs = [name + "_kernels"]) for name in ["hipblaslt", "rocfft"]]`)
	for _, lazy := range []string{"false", "true"} {
		tree := install(t, w, "//libraries:rocfft_tree", bazeltest.Flag("lazy_libraries="+lazy))
		expect.Contains(t, onNode(t, tree).run("/opt/app/bin/rocfft_kernels"), "loaded a code object from memory")
	}
	tree := install(t, w, "//libraries:hipblaslt_tree")
	expect.Contains(t, onNode(t, tree).run("/opt/app/bin/hipblaslt_kernels"), "/lib/hipblaslt/library/")
	wantFiles(t, tree, "bin/*", "bin/hipblaslt_kernels")
}

func TestBazel7(t *testing.T) {
	w := bazeltest.Named(t, "install-bazel7", "").Disposable().With("plain")
	w.Env = []string{"USE_BAZEL_VERSION=7"}
	wantPlainOutput(t, install(t, w, "//plain:tree"))
	w.Must("test", "//plain:check")
}
