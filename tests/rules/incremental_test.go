package rules

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

// writeKernel gives the source constants that no earlier run has used, so that none of its actions is up to date.
func writeKernel(w *bazeltest.Workspace, device, host int64) {
	w.Write("incremental/kernel.cu", fmt.Sprintf(`#include "gpu/gpu.h"
__global__ void kernel(long* out) { *out = %d; }
long host_code() { return %d; }
`, device, host))
}

// count returns how many actions of a kind made an output whose name has this part.
func count(spawns []bazeltest.Spawn, mnemonic, part string) int {
	n := 0
	for _, spawn := range spawns {
		if spawn.Mnemonic == mnemonic && strings.Contains(spawn.ListedOutputs[0], part) {
			n++
		}
	}
	return n
}

func TestAddingATargetCompilesOnlyForIt(t *testing.T) {
	w := workspace(t, "incremental")
	writeKernel(w, time.Now().UnixNano(), 0)
	programs := []string{"//incremental:cuda", "//incremental:cuda_rdc", "//incremental:hip", "//incremental:hip_rdc"}
	w.Must(append([]string{"build", bazeltest.Flag("archs=sm_80,sm_90,gfx90a")}, programs...)...)
	spawns := w.Spawns(append(programs, bazeltest.Flag("archs=sm_80,sm_89,sm_90,gfx90a,gfx1100"))...)

	for _, c := range []struct {
		mnemonic, part string
		want           int
	}{
		{"OffloadDevice", "kernel.cu.compute_89", 2},
		{"OffloadDevice", "kernel.cu.gfx1100", 2},
		{"OffloadPtxas", "kernel.cu.sm_89", 2},
		{"OffloadHost", "", 0},
		{"OffloadLink", "sm_89", 1},
		{"OffloadLink", "gfx1100", 1},
	} {
		if got := count(spawns, c.mnemonic, c.part); got != c.want {
			t.Errorf("%d %s actions for %q, want %d", got, c.mnemonic, c.part, c.want)
		}
	}
	for _, spawn := range spawns {
		expect.Lacks(t, spawn.ListedOutputs[0], "_80.", "_90.", "gfx90a")
	}
}

func TestEditingHostCodeGeneratesNoDeviceCode(t *testing.T) {
	eachCompiler(t, func(t *testing.T, compiler string) {
		w := workspace(t, "incremental")
		now := time.Now().UnixNano()
		args := []string{compiler, "//incremental:cuda", "//incremental:hip_rdc"}
		writeKernel(w, now, now)
		w.Must(append([]string{"build"}, args...)...)
		writeKernel(w, now, now+1)
		spawns := w.Spawns(args...)
		for mnemonic, want := range map[string]int{"OffloadHost": 2, "OffloadCodegen": 0, "OffloadPtxas": 0, "OffloadLink": 0} {
			if got := count(spawns, mnemonic, ""); got != want {
				t.Errorf("%d %s actions, want %d", got, mnemonic, want)
			}
		}
	})
}

func TestArchListIsThatOfTheLibraryInEveryPass(t *testing.T) {
	eachCompiler(t, func(t *testing.T, compiler string) {
		w := workspace(t, "incremental")
		for _, c := range []struct{ archs, images, list string }{
			{"sm_75,sm_80,sm_90", "sm_80,sm_90", "800 900"},
			{"sm_86:compute_80,sm_89,sm_90", "sm_86,sm_89,sm_90", "800 890 900"},
		} {
			w.Must("build", compiler, bazeltest.Flag("archs="+c.archs), "//incremental:list")
			if got := strings.TrimSpace(bazeltest.Tool(t, w.Bin("incremental/list"))); got != c.list {
				t.Errorf("for %s the host sees %s, want %s", c.archs, got, c.list)
			}
			holds(t, w.Bin("incremental/list"), c.images, "list_kernel<"+strings.ReplaceAll(c.list, " ", ", ")+">")
		}
	})
}
