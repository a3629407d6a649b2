package rules

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

var lazily = bazeltest.Flag("lazy_libraries")

// runAlone runs a copy of a program that has none of Bazel's files around it.
func runAlone(t *testing.T, program string, args ...string) (string, error) {
	alone := filepath.Join(t.TempDir(), "alone")
	if err := os.WriteFile(alone, []byte(expect.File(t, program)), 0o755); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command(alone, args...).CombinedOutput()
	return string(out), err
}

func statusTargets(names []string) (targets []string) {
	for _, name := range names {
		targets = append(targets, "//libraries:"+name+"_status")
	}
	return targets
}

// answer checks that libraries answer a call, when linked and when loaded late, and that a program starts without them.
func answer(t *testing.T, w *bazeltest.Workspace, names []string, flags ...string) {
	for _, mode := range []string{"=false", "=true"} {
		w.Must(append(append([]string{"build", lazily + mode}, flags...), statusTargets(names)...)...)
		for _, name := range names {
			bazeltest.Tool(t, w.Bin("libraries/"+name+"_status"))
		}
	}
	for _, name := range names {
		if out, err := runAlone(t, w.Bin("libraries/"+name+"_status"), "absent"); err != nil {
			t.Errorf("without %s: %v\n%s", name, err, out)
		}
	}
}

func TestSmallLibrariesAnswer(t *testing.T) {
	answer(t, workspace(t, "libraries"), []string{"cuda_profiler_api", "cufile", "cupti", "nvjpeg"})
}

func TestProgramsStartWithoutTheDriver(t *testing.T) {
	w := workspace(t, "libraries")
	w.Must("build", "//libraries:nvml_status")
	expect.Contains(t, llvm(t, "llvm-readelf", "-d", w.Bin("libraries/nvml_status")), "[libnvidia-ml.so.1]")

	// An empty file hides the driver of a machine that has one.
	w.Write("no_driver/libcuda.so.1", "")
	w.Write("no_driver/libnvidia-ml.so.1", "")
	w.Must("build", lazily, "//libraries:cuda_driver_status", "//libraries:nvml_status")
	for _, name := range []string{"cuda_driver", "nvml"} {
		bazeltest.Tool(t, "env", "LD_LIBRARY_PATH="+w.Path("no_driver"), w.Bin("libraries/"+name+"_status"), "absent")
	}
}

func TestThrustAndCUBNeedNoDependency(t *testing.T) {
	workspace(t, "libraries").Must("build", "//libraries:unasked")
}

func TestImportedLibraries(t *testing.T) {
	w := workspace(t, "imported")
	bazeltest.Tool(t, "env", "-C", w.Path("imported"), "sh", "-ec", `mkdir -p vendor/base vendor/sum/lib/tables vendor/sum/plugins vendor/sum/share
touch vendor/sum/lib/beside.txt vendor/sum/lib/tables/below.txt vendor/sum/share/above.txt
gcc -shared -fPIC base.c -o vendor/base/libbase.so
gcc -shared -fPIC base.c -o vendor/sum/plugins/libplugin.so
gcc -shared -fPIC sum.c -o vendor/sum/lib/libsum.so.1 -Wl,-soname,libsum.so.1,-rpath,'$ORIGIN/../../sum/plugins' -Lvendor/base -lbase -ldl
ln -sf libsum.so.1 vendor/sum/lib/libsum.so`)
	for _, mode := range []string{"=false", "=true"} {
		w.Must("test", lazily+mode, "//imported:all")
		bazeltest.Tool(t, w.Bin("imported/program"))
	}

	// The runfiles serve too with nothing of Bazel's around them, as under remote execution.
	moved := t.TempDir()
	bazeltest.Tool(t, "cp", "-RL", w.Bin("imported/program"), w.Bin("imported/program.runfiles"), moved)
	bazeltest.Tool(t, moved+"/program")
	w.Must("run", lazily, "--linkopt=-fuse-ld=bfd", "--features=-supports_start_end_lib", "//imported:program")
	out, _ := runAlone(t, w.Bin("imported/program"))
	expect.Contains(t, out, "-7, libsum.so.1: cannot open")

	// Under a sanitizer the library does not find its plug-in either, so its result is not the right one.
	expect.Contains(t, w.Run("run", lazily, "--linkopt=-fsanitize=address", "//imported:program").Stdout, ", none")

	refused := w.MustFail("build", "-k", "//imported:wrong_name", "//imported:out_of_reach")
	expect.Contains(t, refused, "asks for it as libsum.so.1, its SONAME", "needs libbase.so, and its run path leads to no file of that name")
}

func TestSmallVendorLibraries(t *testing.T) {
	w := workspace(t, "libraries")
	w.Must("test", "//libraries:cub_check", "//libraries:rocm_check", "//libraries:nvrtc_test", "//libraries:driver")
	expect.Contains(t, llvm(t, "llvm-readelf", "-d", w.Bin("libraries/nvrtc_test")), "[libnvrtc.so.12]")

	// A program asks for the machine's driver, and can never find the stub that it was linked against.
	expect.Contains(t, llvm(t, "llvm-readelf", "-d", w.Bin("libraries/driver")), "[libcuda.so.1]")
	expect.Lacks(t, w.Run("run", "--run_under=ldd", "//libraries:driver").Stdout, "offload_cuda")
}

func TestALibraryCanBePointedElsewhere(t *testing.T) {
	workspace(t, "libraries").Must("run", "--@rules_offload//rules/libs:cuda_driver=//libraries:own_driver", "//libraries:driver")
}
