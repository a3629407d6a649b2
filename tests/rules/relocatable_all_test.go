//go:build all

package rules

import (
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func TestDroppingRelocatableCubins(t *testing.T) {
	w := workspace(t, "diamond")
	program := w.Bin("diamond/cuda")
	// cuobjdump lists the sources' images only with -all.
	count := func(option string) int { return strings.Count(cuobjdump(t, "-all", option, program), " file ") }
	const sources = 6
	eachCompiler(t, func(t *testing.T, compiler string) {
		options := []string{"test", compiler, bazeltest.Flag("archs=sm_80,compute_80"), "//diamond:cuda", "//diamond:cuda_check", "//diamond:cuda_test"}
		w.Must(options...)
		linked, cubins, ptx := cuobjdump(t, "-sass", program), count("-lelf"), count("-lptx")
		w.Must(append(options, bazeltest.Flag("drop_relocatable_cubins"))...)
		if cubins != sources+1 || count("-lelf") != 1 || ptx != sources || count("-lptx") != ptx || cuobjdump(t, "-sass", program) != linked {
			t.Errorf("%d cubins and %d PTX became %d and %d, or the linked code changed", cubins, ptx, count("-lelf"), count("-lptx"))
		}
	})
	// With no PTX, each source's fatbin is empty.
	w.Must("test", bazeltest.Flag("drop_relocatable_cubins"), "//diamond:cuda", "//diamond:cuda_check", "//diamond:cuda_test")
	holds(t, program, "sm_80", "top_kernel", "second_base_kernel")
	bazeltest.Tool(t, program)
	if count("-lelf") != 1 {
		t.Errorf("%d cubins are left", count("-lelf"))
	}
}

func TestDroppingRelocatableCubinsBesideTheDeviceRuntime(t *testing.T) {
	w := workspace(t, "nested")
	for _, setting := range []string{"archs=sm_80,compute_80", "device_lto"} {
		out := w.Must("test", "--test_output=all", bazeltest.Flag("drop_relocatable_cubins"), bazeltest.Flag(setting), "//nested:all").Output
		expect.Contains(t, out, "host and device agree: kernels 2", "kept by 2 kernels")
		holds(t, w.Bin("nested/nested"), "sm_80", "parent", "child")
		bazeltest.Tool(t, w.Bin("nested/nested"))
	}
}
