package rules

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func TestBudgets(t *testing.T) {
	w := workspace(t, "diamond", "budgets")
	passed := verdicts(t, w, "//budgets:all")
	if len(passed) != 7 {
		t.Errorf("%d budgets ran: %v", len(passed), passed)
	}
	log := func(name string) string { return testLog(t, w, "budgets/"+name) }
	for name, ok := range passed {
		if ok != strings.HasPrefix(name, "kept") {
			t.Errorf("the wrong verdict on %s:\n%s", name, log(name))
		}
	}
	expect.Contains(t, log("kept"), "kept by 2 kernels", "shared at most 1024: the nearest is 1024")
	expect.Contains(t, log("lost_on_amd"), "large_tile on gfx90a: shared 32768, but at most 1024; in //budgets:hip (budgets/tiles.cu)")
	expect.Lacks(t, log("lost_on_amd"), "sm_80")
	expect.Contains(t, log("lost_by_a_typo"), "no kernel matches `smal_tile`")
	expect.Contains(t, log("lost_with_small_blocks"), "small_tile on sm_80: occupancy 50%")

	passed = verdicts(t, w, bazeltest.Flag("archs=compute_80,gfx90a"), "//budgets:kept_check", "//budgets:kept_on_machine_code_check")
	if passed["kept"] || !passed["kept_on_machine_code"] {
		t.Errorf("with PTX alone: %v", passed)
	}
	expect.Contains(t, log("kept"), "small_tile on compute_80: ", "not known: the image is PTX")
	expect.Contains(t, log("kept_on_machine_code"), "not judged: large_tile on compute_80")
}

func TestTheReportNamesEachKernelsLibrary(t *testing.T) {
	w := workspace(t, "diamond", "budgets")
	w.Must("build", "--aspects=@rules_offload//rules:defs.bzl%offload_report", "--output_groups=+offload_report", "//diamond:cuda", "//diamond:hip", "//budgets:dynamic")
	for _, language := range languages {
		var report struct {
			Kernels []struct {
				Name, Target, Label, Source string
				Registers                   int
			}
			Sizes []struct{ Library, Kind string }
		}
		program := w.Bin("diamond/" + language)
		if err := json.Unmarshal([]byte(expect.File(t, program+".kernels.json")), &report); err != nil {
			t.Fatal(err)
		}
		var rows []string
		for _, k := range report.Kernels {
			rows = append(rows, strings.Join([]string{k.Name, k.Target, k.Label, k.Source}, " "))
		}
		from := defaultArch[language] + " //diamond:" + language
		if want := []string{
			"first_base_kernel() " + from + "_base diamond/one/base.cu", "second_base_kernel() " + from + "_base diamond/two/base.cu", "top_kernel(int*) " + from + "_top diamond/top.cu",
		}; !slices.Equal(rows, want) {
			t.Fatalf("got %q, want %q", rows, want)
		}
		expect.Contains(t, fmt.Sprint(report.Sizes), "{//diamond:"+language+"_top machine code}", "device link")
		if language == "cuda" {
			expect.Contains(t, fmt.Sprint(report.Sizes), "{//diamond:cuda_left relocatable}")
			expect.Contains(t, cuobjdump(t, "-res-usage", program), fmt.Sprintf("top_kernelPi:\n  REG:%d ", report.Kernels[2].Registers))
		}
		for _, form := range []string{".kernels.txt", ".kernels.html"} {
			expect.Contains(t, expect.File(t, program+form), "top_kernel", "//diamond:"+language+"_base")
		}
	}
	expect.Contains(t, expect.File(t, w.Bin("budgets/dynamic.kernels.txt")), "large_tile", "Device code by library: //budgets:cuda ")
}
