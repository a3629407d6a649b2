//go:build all

package arm

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

func TestClangForCUDA(t *testing.T) {
	checkApp(t, withApp(bazeltest.Shared(t)), 321, bazeltest.Flag("cuda_compiler=clang"), "-c", "opt")
}

func TestSignedChar(t *testing.T) {
	checkApp(t, withApp(bazeltest.Shared(t)), 65, "--copt=-fsigned-char", "--copt=-DCHAR_IS_SIGNED=1")
}

func TestOwnCrossGCC(t *testing.T) {
	w, prefix := withApp(bazeltest.Shared(t)).With("gcc"), testtools.AArch64GCC(t)
	programs := prefix + "/bin/aarch64-conda-linux-gnu-"
	out, err := exec.Command(programs+"gcc", "-E", "-v", "-xc++", os.DevNull).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	_, listed, _ := strings.Cut(string(out), "<...> search starts here:")
	listed, _, _ = strings.Cut(listed, "End of search list.")
	var includes []string
	for folder := range strings.FieldsSeq(listed) {
		includes = append(includes, filepath.Clean(folder))
	}
	spelt, _ := json.Marshal(includes)
	w.Write("gcc/machine.bzl", fmt.Sprintf("INCLUDES = %s\nPREFIX = %q\nSYSROOT = %q\n", spelt, programs, prefix+"/aarch64-conda-linux-gnu/sysroot"))

	checkApp(t, w, 321, "--extra_toolchains=//gcc")
	expect.Lacks(t, bazeltest.Tool(t, "readelf", "-p", ".comment", w.Bin("app/cuda")), "LLD")
	checkApp(t, w, 65, "--extra_toolchains=//gcc", "--copt=-fsigned-char", "--copt=-DCHAR_IS_SIGNED=1")
}

func TestExamples(t *testing.T) {
	w := bazeltest.Shared(t)
	for _, name := range []string{"nbody", "primes", "statistics"} {
		w.Copy(name, filepath.Join(bazeltest.Checkout(), "examples", name))
	}
	qemu := strings.Join(testtools.OnAArch64(t, "").Args, " ")
	w.Must("test", forArm, "--run_under="+qemu, "//nbody:orbit_test")
	w.Must("test", forArm, "//nbody:check", "//primes", "//statistics:check")
	w.Must("test", forArm, bazeltest.Flag("cuda_compiler=clang"), "//statistics:check")
	if out, _ := testtools.OnAArch64(t, w.Bin("primes/primes")).CombinedOutput(); !strings.Contains(string(out), "no OpenCL device") {
		t.Errorf("primes printed %s", out)
	}
}

func TestAMDLibrary(t *testing.T) {
	w := withApp(bazeltest.Named(t, "arm-rocblas", "").Disposable())
	w.Must("build", forArm, "//more:blas")
	expect.Contains(t, run(t, "", w.Bin("more/blas")), "HIPBLAS_STATUS_ALLOC_FAILED")
}

func TestInstalledTree(t *testing.T) {
	w, dir := withApp(bazeltest.Shared(t)), t.TempDir()
	w.Must("build", forArm, "//more:tree.tar")
	bazeltest.Tool(t, "tar", "-C", dir, "--strip-components=1", "-xf", w.Bin("more/tree.tar"))
	for program, want := range map[string]string{"cuda": "runtime 12040", "hip": "runtime 604", "openmp": "sum 321"} {
		out := run(t, "", dir+"/bin/"+program, "QEMU_SET_ENV=LD_DEBUG=files")
		expect.Contains(t, out, want)
		expect.Lacks(t, out, "bazel-out", "_solib")
	}

	// Only with a GPU does HIP's runtime open comgr, by name.
	expect.Contains(t, bazeltest.Tool(t, "readelf", "-d", dir+"/lib/libamdhip64.so.6"), "$ORIGIN]")
	expect.Lacks(t, run(t, "", dir+"/bin/hip", "QEMU_SET_ENV=LD_PRELOAD="+dir+"/lib/libamd_comgr.so.3"), "cannot")
}

func TestHostThreads(t *testing.T) {
	w := withApp(bazeltest.Shared(t))
	w.Must("build", forArm, "//more:threads")
	expect.Contains(t, run(t, "", w.Bin("more/threads")), "threads 3")
	expect.Contains(t, w.MustFail("build", forArm, "--copt=-march=native", "//app:hip_whole"), "-march=")
}

func TestEachProcessorsMPI(t *testing.T) {
	line := fmt.Sprintf("offload.mpi(path = %q)\n", testtools.MPICH(t))
	w := withApp(bazeltest.Named(t, "arm", line))
	expect.Contains(t, w.MustFail("build", forArm, "//more:mpi"), "the chosen MPI is for x86-64")

	// The library is a stand-in.
	w = withApp(bazeltest.Named(t, "arm", line+`offload.aarch64(toolkit = "mpi", path = "nodes")`))
	w.Write("nodes/include/mpi.h", "int MPI_Get_version(int*, int*);")
	w.Write("nodes/lib/mpi.c", "int MPI_Get_version(int* major, int* minor) { *major = 99; return 0; }")
	bazeltest.Tool(t, testtools.AArch64GCC(t)+"/bin/aarch64-conda-linux-gnu-gcc", "-shared", "-fPIC", "-Wl,-soname,libmpi.so", "-o", w.Path("nodes/lib/libmpi.so"), w.Path("nodes/lib/mpi.c"))
	w.Must("build", forArm, "//more:mpi")
	expect.Contains(t, run(t, "", w.Bin("more/mpi")), "MPI 99")
	w.Must("build", "//more:mpi")
	expect.Lacks(t, bazeltest.Tool(t, w.Bin("more/mpi")), "MPI 99")
}

func TestLongDoubleArithmeticIsRefused(t *testing.T) {
	w := withApp(bazeltest.Shared(t))
	expect.Contains(t, w.MustFail("build", forArm, "//more:wide"), "requires 128 bit size 'long double'")
	w.Must("build", forArm, "--features=offload_long_double_is_double", "//more:wide")
}

func TestWhatThePinsLack(t *testing.T) {
	w := withApp(bazeltest.Shared(t))
	w.Must("build", forArm, "//more:driver")
	expect.Contains(t, run(t, "", w.Bin("more/driver")), "cuInit 303")
	expect.Contains(t, w.MustFail("build", forArm, "//more:random"), "has no lib/libcurand.so for aarch64", `offload.aarch64(toolkit = "cuda"`)
	expect.Contains(t, w.MustFail("build", forArm, "//more:launch"), "undefined device symbol")

	// A query follows both processors' branches.
	expect.Contains(t, w.Must("query", "--noimplicit_deps", "deps(@rules_offload//rules/libs:curand.default)").Stdout, "offload_curand-for-aarch64//:curand")
}

func TestLibrariesOfTheUsersOwn(t *testing.T) {
	own := testtools.AArch64CUDA(t)
	libraries, cuda := own+"/lib/aarch64-linux-gnu", testtools.CUDA(t)
	dir, err := os.MkdirTemp(filepath.Dir(bazeltest.Shared(t).Dir), "scratch")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	lay := func(top string, links map[string]string) string {
		for name, target := range links {
			bazeltest.Tool(t, "mkdir", "-p", filepath.Dir(filepath.Join(dir, top, name)))
			bazeltest.Tool(t, "ln", "-s", target, filepath.Join(dir, top, name))
		}
		return filepath.Join(dir, top)
	}
	installed := func(top, arm string) string {
		x86 := cuda + "/" + testtools.CUDATarget
		links := map[string]string{"bin": cuda + "/bin", "nvvm": cuda + "/nvvm", testtools.CUDATarget: x86, "lib64": x86 + "/lib"}
		if arm != "" {
			links["targets/"+arm+"/lib"], links["targets/"+arm+"/include"] = libraries, own+"/include"
		}
		return lay(top, links)
	}
	manifest := func(platform string) string {
		components := map[string]any{}
		for component, files := range map[string][]string{"cuda_cudart": {"libcudart.so.12", "libcudart_static.a", "libcudadevrt.a"}, "libcurand": {"libcurand.so.10"}} {
			name, links := component+"-"+platform, map[string]string{"include": own + "/include"}
			for _, file := range files {
				links["lib/"+file] = libraries + "/" + file
			}
			bazeltest.Tool(t, "tar", "-C", dir, "-chf", lay(name, links)+".tar", name)
			components[component] = map[string]any{platform: map[string]string{"relative_path": name + ".tar", "sha256": bazeltest.Tool(t, "sha256sum", dir+"/"+name+".tar")[:64]}}
		}
		text, _ := json.Marshal(components)
		if err := os.WriteFile(dir+"/"+platform+".json", text, 0o666); err != nil {
			t.Fatal(err)
		}
		return fmt.Sprintf(`{"file://%s/%s.json": "%x"}`, dir, platform, sha256.Sum256(text))
	}

	for _, module := range []string{
		fmt.Sprintf(`offload.aarch64(toolkit = "cuda", path = %q)`, own),
		fmt.Sprintf(`offload.aarch64(toolkit = "cuda", manifest = %s)`, manifest("linux-sbsa")),
		fmt.Sprintf("offload.cuda(jetson = True)\n"+`offload.aarch64(toolkit = "cuda", manifest = %s)`, manifest("linux-aarch64")),
		fmt.Sprintf(`offload.cuda(path = %q)`, installed("server", "sbsa-linux")),
		fmt.Sprintf(`offload.cuda(path = %q, jetson = True)`, installed("jetson", "aarch64-linux")),
	} {
		w := withApp(bazeltest.Named(t, "arm", module))
		w.Must("build", forArm, "--repository_cache=", bazeltest.Flag("archs=sm_87"), "//app:cuda")
		w.Must("test", forArm, "--repository_cache=", bazeltest.Flag("archs=sm_90"), "//app:cuda", "//more:check", "//more:launch", "//more:random")
		expect.Contains(t, run(t, "", w.Bin("app/cuda")), "runtime 12040")
		expect.Contains(t, run(t, "", w.Bin("more/random")), "cuRAND 10305")
		run(t, "", w.Bin("more/launch"))
		expect.Lacks(t, bazeltest.Tool(t, "readelf", "-d", w.Bin("app/cuda")), "libcudart")
	}

	for module, message := range map[string]string{
		fmt.Sprintf(`offload.cuda(path = %q)`, installed("x86", "")): "has no lib/libcudart.so for aarch64. Name files that have it with offload.aarch64",
		`offload.cuda(version = "13.0")`:                             "this pinned version has no lib/libcudart.so for aarch64",
		`offload.cuda(jetson = True)`:                                "the pinned libraries for aarch64 are for servers",
		`offload.aarch64(toolkit = "cuda")`:                          "takes one of lock, path, archives and manifest",
		`offload.aarch64(toolkit = "hip", path = "/")`:               "give one of cuda, llvm, mpi, opencl, rocm, sysroot",
		`offload.aarch64(toolkit = "cuda", name = "a", path = "/")`:  "no offload.cuda has that name",
		`offload.aarch64(toolkit = "cuda", path = "absent")`:         `offload.aarch64(path = "absent") names no folder`,
	} {
		expect.Contains(t, withApp(bazeltest.Named(t, "arm", module)).MustFail("build", forArm, "//app:cuda"), message)
	}
}
