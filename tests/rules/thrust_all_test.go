//go:build all

package rules

import (
	"fmt"
	"testing"
	"time"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func TestThrustCanIgnoreTheArchList(t *testing.T) {
	eachCompiler(t, func(t *testing.T, compiler string) {
		w, options := workspace(t, "any_gpu"), []string{compiler, bazeltest.Flag("thrust_ignores_arch_list"), "//any_gpu:all"}
		options = append(options, fmt.Sprint("--copt=-DNO_EARLIER_RUN=", time.Now().UnixNano()))
		w.Must(append([]string{"test", bazeltest.Flag("archs=sm_80,sm_90")}, options...)...)
		spawns := w.Spawns(append(options, bazeltest.Flag("archs=sm_80,sm_89,sm_90"))...)
		for part, want := range map[string]int{"sum.cu.compute_89": 1, "sum.cu.compute_80": 0, "sum.cu.compute_90": 0, "main.cu.compute_80": 1} {
			if got := count(spawns, "OffloadDevice", part); got != want {
				t.Errorf("%d front ends for %s, want %d", got, part, want)
			}
		}
		if count(spawns, "OffloadHost", "sum.cu") != 0 {
			t.Error("the host half was compiled again")
		}
		w.Must(append([]string{"test", bazeltest.Flag("archs=sm_80,sm_89,sm_90")}, options...)...)
		expect.Contains(t, bazeltest.Tool(t, w.Bin("any_gpu/program")), "800 890 900 ")
		expect.Contains(t, bazeltest.Tool(t, "nm", "--demangle", w.Bin("any_gpu/program")), "cub::DeviceReduce", "_SM_900::")
	})
}
