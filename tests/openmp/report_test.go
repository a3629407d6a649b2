package openmp_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func TestTheReportOnTargetRegions(t *testing.T) {
	w := bazeltest.Shared(t).With("program")
	w.Must("build", "--aspects=@rules_offload//rules:defs.bzl%offload_report", "--output_groups=+offload_report", "//program")
	program := w.Bin("program/program")
	var report struct {
		Kernels []struct {
			Name, Symbol, Target, Label         string
			Registers, Stack, Shared, Occupancy int
		}
	}
	if err := json.Unmarshal([]byte(expect.File(t, program+".kernels.json")), &report); err != nil || len(report.Kernels) != 10 {
		t.Fatalf("want five regions for each of two GPUs, and none for cpu: %v, %v", report, err)
	}
	usage, notes := cuobjdump(t, "-res-usage", extract(t, program, "sm_80")), llvm(t, "llvm-readelf", "--notes", extract(t, program, "gfx90a"))
	for _, k := range report.Kernels {
		if k.Target == "sm_80" {
			expect.Contains(t, usage, fmt.Sprintf("%s:\n  REG:%d STACK:%d SHARED:%d ", k.Symbol, k.Registers, k.Stack, k.Shared))
		} else if found := regexp.MustCompile(`(?s)` + k.Symbol + `\.kd.*?\.vgpr_count: +(\d+)`).FindStringSubmatch(notes); found == nil || found[1] != fmt.Sprint(k.Registers) {
			t.Errorf("%+v disagrees with:\n%s", k, notes)
		}
		if !strings.Contains(k.Name, " at line ") || !strings.HasPrefix(k.Label, "//program") || k.Occupancy == 0 {
			t.Errorf("got %+v", k)
		}
	}
}
