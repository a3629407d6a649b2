package hip_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/internal/testtools"
	"rules_offload/tests/bazeltest"
)

var lazily = bazeltest.Flag("lazy_libraries")

// answer checks that each library answers a call, when linked and when loaded late, and that a program then starts without it.
func answer(t *testing.T, w *bazeltest.Workspace, names ...string) {
	t.Helper()
	for _, mode := range []string{"=false", "=true"} {
		args := []string{"build", lazily + mode}
		for _, name := range names {
			args = append(args, "//libraries:"+name)
		}
		w.Must(args...)
		for _, name := range names {
			bazeltest.Tool(t, w.Bin("libraries/"+name))
		}
	}

	// A machine that has the runtime and roctx, which are always linked, and none of the others.
	roctx, _ := filepath.Glob(w.Bin("_solib_*/*roctx*/external/*/lib"))
	machine := strings.Join(append(roctx, testtools.ROCm(t)+"/lib"), ":")
	for _, name := range names {
		alone := filepath.Join(t.TempDir(), name)
		bazeltest.Tool(t, "cp", w.Bin("libraries/"+name), alone)
		if out, err := exec.Command("env", "LD_LIBRARY_PATH="+machine, alone, "absent").CombinedOutput(); err != nil {
			t.Errorf("without %s: %v\n%s", name, err, out)
		}
	}
}

// findKernels checks that a library launches a kernel on a pretended GPU, however its program is started.
func findKernels(t *testing.T, w *bazeltest.Workspace, name, loaded string, flags ...string) {
	t.Helper()
	label := "//libraries:" + name + "_kernels"
	expect.Contains(t, w.Must(append([]string{"test", "--test_output=all", "--spawn_strategy=linux-sandbox", label}, flags...)...).Output, loaded)
	expect.Contains(t, w.Must(append([]string{"run", label}, flags...)...).Output, loaded)
	expect.Contains(t, bazeltest.Tool(t, "env", "-i", "-C", "/", w.Bin("libraries/"+name+"_kernels")), loaded)
}

func TestSmallPinnedLibraries(t *testing.T) {
	w := bazeltest.Shared(t).With("libraries")
	answer(t, w, "hipfft", "rocfft")
	w.Must("run", "//libraries:roctx")
	expect.Contains(t, w.MustFail("build", bazeltest.Flag("archs=gfx90a,gfx942"), "//libraries:hipfft"),
		"the pinned @rules_offload//rules/libs:rocfft has no kernels for gfx942, so", "offload.rocm(path = ...)")
	expect.Contains(t, w.MustFail("build", "//libraries:rccl"), "pins no package librccl1", "offload.rocm(path = ...)")
}
