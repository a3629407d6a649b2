//go:build all

package openmp_test

import (
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func TestRuntimeLoadsTheImageOfEachGeneration(t *testing.T) {
	w := bazeltest.Shared(t).With("driver", "gpus")
	w.Must("build", bazeltest.Flag("archs=sm_75,sm_80,sm_86:compute_80,sm_89,sm_90,sm_90a,sm_100,sm_100a,sm_120,gfx90a,cpu"), driver, "//gpus:program")
	for _, gpu := range []string{"75", "80"} {
		onGPUs(t, w, gpu, "gpus/program", "c0").expect(t, gpu+" load sm_"+gpu, gpu+" launch Common")
	}
	// A real driver refuses sm_100a on an sm_103 GPU, as docs/openmp.md warns.
	for gpu, image := range map[string]string{"86": "86", "89": "89", "90": "90a", "100": "100a", "103": "100a", "120": "120", "121": "120"} {
		result := onGPUs(t, w, gpu, "gpus/program", "c0", "n0")
		result.expect(t, gpu+" load sm_"+image, gpu+" launch Common", gpu+" launch Newer")
		expect.Lacks(t, result.requests, "missing")
	}

	// The regions run on cpu, so the driver is asked for nothing.
	older := onGPUs(t, w, "70", "gpus/program", "c0")
	if older.expect(t); older.requests != "" {
		t.Errorf("a GPU that no image fits got:\n%s", older.requests)
	}
}

func TestRuntimeFindsEveryKernelAndVariable(t *testing.T) {
	w := bazeltest.Shared(t).With("driver", "program")
	for _, options := range [][]string{{}, {"-c", "opt"}, {"-c", "dbg", "--features=offload_device_debug"}} {
		w.Must(append([]string{"build", driver, "//program"}, options...)...)
		result := onGPUs(t, w, "80", "program/program")
		result.expect(t, "80 load sm_80", "80 variable bias")
		expect.Lacks(t, result.requests, "missing")
		if loaded, launched := strings.Count(result.requests, " kernel "), strings.Count(result.requests, " launch "); loaded != 5 || launched != 6 {
			t.Errorf("with %v, want five kernels and six launches:\n%s", options, result.requests)
		}
	}
}

func TestRuntimeLoadsEachDeviceLink(t *testing.T) {
	w := bazeltest.Shared(t).With("driver", "gpus", "links")
	w.Must("build", bazeltest.Flag("archs=sm_80,sm_86"), driver, "//gpus:with_shared", "//links:two_links")
	onGPUs(t, w, "86", "links/two_links").expect(t, "86 load sm_86", "86 launch Left", "86 launch Right")
	onGPUs(t, w, "86", "gpus/with_shared", "c0", "n0").expect(t, "86 load sm_86", "86 launch Common", "86 launch Newer")
	onGPUs(t, w, "80", "gpus/with_shared", "c0").expect(t, "80 load sm_80", "80 launch Common")

	// A limit that docs/openmp.md states.
	expect.Contains(t, onGPUs(t, w, "80,86", "gpus/with_shared", "c1").stderr, "No image loaded for device")
}

func TestPrintingGivesUpWithoutAServer(t *testing.T) {
	result := printingClient(t, "unheard")
	if result.expect(t); result.stdout != "returned -1 and -1\n" {
		t.Errorf("it printed %q", result.stdout)
	}
}

func TestCLibraryLinksInEveryMode(t *testing.T) {
	w := libcWorkspace(t)
	archs := bazeltest.Flag("archs=sm_75,sm_120,gfx90a:xnack+,gfx1100,gfx11-generic")
	for _, option := range []string{"--features=offload_device_debug", bazeltest.Flag("clang_copts=-fopenmp-target-debug"), "--copt=-fno-builtin"} {
		w.Must("build", archs, option, "//libc:printing")
		expect.Contains(t, cuobjdump(t, "-symbols", extract(t, w.Bin("libc/printing"), "sm_120")), "U vprintf", "U __assertfail")
		expect.Contains(t, llvm(t, "llvm-nm", extract(t, w.Bin("libc/printing"), "gfx1100")), " host_print\n")
	}
}
