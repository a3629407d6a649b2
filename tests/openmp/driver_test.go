package openmp_test

// In these tests the real libomptarget runs a program over testdata/driver, a stand-in for NVIDIA's driver.

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

const driver = "//driver:libcuda.so"

// driverRun is what came of running a program over the stand-in.
type driverRun struct {
	stdout, stderr string
	err            error
	// requests has a line for each: the GPU, a verb, and an image's architecture, a region's function or a variable.
	requests string
}

var (
	regionName = regexp.MustCompile(`__omp_offloading_[0-9a-f]+_[0-9a-f]+_(\w+)_l\d+`)
	imageName  = regexp.MustCompile(`\d+\.cubin`)
	imageArch  = regexp.MustCompile(`\bsm=(\w+)`)
)

// onGPUs runs a program of the last build, which must include the driver, on GPUs such as "80,86".
func onGPUs(t *testing.T, w *bazeltest.Workspace, gpus, program string, args ...string) driverRun {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	record := t.TempDir()
	var stdout, stderr strings.Builder
	command := exec.CommandContext(ctx, w.Bin(program), args...)
	command.Env = []string{"OMP_TARGET_OFFLOAD=MANDATORY", "LD_LIBRARY_PATH=" + w.Bin("driver"), "STAND_IN_GPUS=" + gpus, "STAND_IN_RECORD=" + record}
	command.Stdout, command.Stderr = &stdout, &stderr
	err := command.Run()

	log, readErr := os.ReadFile(filepath.Join(record, "log"))
	if readErr != nil && !os.IsNotExist(readErr) {
		t.Fatal(readErr)
	}
	requests := imageName.ReplaceAllStringFunc(regionName.ReplaceAllString(string(log), "$1"), func(name string) string {
		return "sm_" + imageArch.FindStringSubmatch(cuobjdump(t, "-elf", filepath.Join(record, name)))[1]
	})
	return driverRun{stdout.String(), stderr.String(), err, requests}
}

// expect checks that the program succeeded, and made these requests among others.
func (r driverRun) expect(t *testing.T, requests ...string) {
	t.Helper()
	if r.err != nil {
		t.Errorf("%v\n%s%s", r.err, r.stdout, r.stderr)
	}
	for _, request := range requests {
		expect.Contains(t, r.requests, request+"\n")
	}
}

func TestRuntimeLoadsTheNewestImageThatFits(t *testing.T) {
	w := bazeltest.Shared(t).With("driver", "gpus")
	w.Must("build", bazeltest.Flag("archs=sm_80,sm_86"), driver, "//gpus:program")
	for _, gpu := range []string{"86", "89"} {
		newer := onGPUs(t, w, gpu, "gpus/program", "c0", "n0")
		newer.expect(t, gpu+" load sm_86", gpu+" variable count", gpu+" variable newer_count", gpu+" launch Common", gpu+" launch Newer")
		expect.Lacks(t, newer.requests, "missing")
	}
	onGPUs(t, w, "80", "gpus/program", "c0").expect(t, "80 load sm_80", "80 missing Newer", "80 variable count", "80 launch Common")
	onGPUs(t, w, "80,86", "gpus/program", "c1", "n0").expect(t, "80 load sm_80", "80 launch Common", "86 load sm_86", "86 launch Newer")
}
