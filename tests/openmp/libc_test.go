package openmp_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rules_offload/internal/expect"
	"rules_offload/tests/bazeltest"
)

func libcWorkspace(t *testing.T) *bazeltest.Workspace {
	w := bazeltest.Shared(t).With("driver", "libc")
	w.Write("libc/host_print.h", expect.File(t, filepath.Join(bazeltest.Checkout(), "rules/private/compilers/device/host_print.h")))
	return w
}

func TestPrintfAndAssertLink(t *testing.T) {
	w := libcWorkspace(t)
	w.Must("build", driver, "//libc:printing")
	program := w.Bin("libc/printing")
	expectOutput(t, program, "1 a 0.5 0\ndone\n")
	out, err := exec.Command(program, "fail").CombinedOutput()
	if err == nil {
		t.Error("a false assertion passes on cpu")
	}
	expect.Contains(t, string(out), "Assertion `argc != 2' failed")

	// NVIDIA's driver supplies these two as it loads an image.
	cubin, codeObject := extract(t, program, "sm_80"), extract(t, program, "gfx90a")
	expect.Contains(t, cuobjdump(t, "-symbols", cubin), "U vprintf", "U __assertfail")
	onGPUs(t, w, "80", "libc/printing").expect(t, "80 launch main")

	// The runtime serves an AMD image only if it exports this variable.
	expect.Contains(t, llvm(t, "llvm-nm", "--dynamic", "--defined-only", codeObject), " __llvm_rpc_client\n")
	expect.Contains(t, llvm(t, "llvm-objdump", "--disassemble", codeObject), "<host_print>:", "s_trap 2")
	expect.Contains(t, expect.File(t, codeObject), "Assertion `%s' failed.\n", "argc != 2", "%d %s %.1f %d\n")
}

func printingClient(t *testing.T, args ...string) driverRun {
	w := libcWorkspace(t)
	w.Must("build", driver, "//libc:client")
	return onGPUs(t, w, "80", "libc/client", args...)
}

func TestRuntimeAnswersAMDsPrintf(t *testing.T) {
	result := printingClient(t)
	result.expect(t)
	line := "a format that is longer than a packet's 56 bytes: -7 2.50 first " + strings.Repeat("x", 200) + " 1099511627776\n"
	expect.Contains(t, result.stdout, line, fmt.Sprintf("returned -1 and %d\n", len(line)))
	for i := range 8 {
		expect.Contains(t, result.stdout, fmt.Sprintf("thread %d\n", i))
	}
	if result.stderr != "no arguments\n" {
		t.Errorf("standard error has %q", result.stderr)
	}
}

func TestWhatTheDeviceRuntimeLacks(t *testing.T) {
	out := libcWorkspace(t).MustFail("build", "-k", "//libc:lacking")
	for _, arch := range []string{"sm_80", "gfx90a"} {
		for symbol, part := range map[string]string{
			"snprintf": "streams or files",
			"calloc":   "allocator but malloc and free",
			"strlen":   "such function",
			"std::__throw_out_of_range_fmt(char const*, ...)": "exceptions",
		} {
			expect.Contains(t, out, "undefined device symbol "+symbol+" for "+arch+"\n  needed by   //libc:lacking (libc/lacking.cc)\n"+
				"  It is part of the host's C or C++ library, and OpenMP's runtime for GPUs has no "+part+".\n")
		}
	}
	expect.Lacks(t, out, "for cpu")
}
